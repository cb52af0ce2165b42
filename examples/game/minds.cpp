#include "minds.hpp"

using seepient::Event;
using seepient::EventType;
using seepient::Expected;
using seepient::failure;
using seepient::Param;
using seepient::params;

namespace
{

/* The library has checked the name against the schema's choices. */
template <class Names> std::size_t index_of(const Names &names, std::string_view name)
{
    return std::size_t(std::find(names.begin(), names.end(), name) - names.begin());
}

std::string briefing(const Person &person)
{
    return "You are the " + person.name + " in a village game, talking to a traveller. " +
           person.character +
           " Stay in character, and answer in one or two short sentences. Use your tools to do"
           " things. Text in [brackets] is what you see happen.";
}

} // namespace

Minds::Minds(World &world, const seepient::Options &model)
    : world_(world), options_(model), minds_(world.people.size())
{
    offer_tools();
}

/* A run's tag is its character. The game's rules hold whatever the model says. */
void Minds::offer_tools()
{
    std::vector<std::string> destinations;
    destinations.reserve(places.size() + 1);
    for (const Place &place : places)
        destinations.emplace_back(place.name);
    destinations.emplace_back("traveller");

    options_.tool("walk_to", "Walk somewhere.", params(Param("place", {}, destinations)),
                  [this, destinations](Event &call, std::string_view name) {
                      const std::size_t who = call.tag(), place = index_of(destinations, name);
                      world_.people[who].goal = place < places.size()
                                                    ? on_open_ground(places[place].at)
                                                    : world_.beside(player, who);
                      walks_.push_back(std::move(call));
                  });

    options_.tool("give", "Give the traveller one thing that you carry.",
                  params(Param("item", {}, {item_names.begin(), item_names.end()})),
                  [this](Event &call, std::string_view item) -> Expected<std::string> {
                      if (!world_.are_near(call.tag(), player))
                          return failure("The traveller is too far away. Walk there first.");
                      if (!world_.give(Item(index_of(item_names, item)), call.tag(), player))
                          return failure("You have none of that.");
                      return "The traveller now has it.";
                  });

    options_.tool("show_feeling", "Show how you feel.",
                  params(Param("feeling", {}, {feelings.begin(), feelings.end()})),
                  [this](Event &call, std::string_view feeling) {
                      Person &person = world_.people[call.tag()];
                      person.feeling = index_of(feelings, feeling);
                      person.feeling_left = 5;
                      return "It shows.";
                  });

    options_.tool("open_gate", "Open the village gate.", params(),
                  [this]() -> Expected<std::string> {
                      if (world_.people[guard].bag[bread] == 0)
                          return failure("You are too hungry to lift the bar. You need bread.");
                      world_.gate_is_open = true;
                      world_.news.push_back({"The gate is open. The road is yours!"});
                      return "The gate is open.";
                  });
}

Expected<> Minds::wake()
{
    for (std::size_t who = player + 1; who < minds_.size(); who++) {
        auto made = seepient::Agent::create(options_);
        if (!made)
            return made.error();
        Expected<> ready = made->set_system_prompt(briefing(world_.people[who]));
        if (ready && who != guard)
            ready = made->select_tools({"walk_to", "give", "show_feeling"});
        if (!ready)
            return ready;
        minds_[who].agent = *std::move(made);
    }
    return {};
}

void Minds::tell(std::size_t who, std::string_view words)
{
    Mind &mind = minds_[who];
    if (mind.unheard.empty() && !mind.turn)
        addressed_.push_back(who);
    mind.unheard.append(mind.unheard.empty() ? "" : "\n").append(words);
}

void Minds::update()
{
    for (const Event &event : queue_.poll(options_))
        hear(event);

    for (auto walk = walks_.begin(); walk != walks_.end();) {
        if (world_.people[walk->tag()].goal) {
            ++walk;
            continue;
        }
        walk->answer("You are there.");
        walk = walks_.erase(walk);
    }

    for (const std::size_t who : addressed_)
        start_turn(who);
    addressed_.clear();
}

void Minds::hear(const Event &event)
{
    const std::size_t who = event.tag();
    if (event.type() == EventType::text) {
        world_.people[who].speech += event.text();
        tally.deltas += event.delta_count();
    } else if (event.type() == EventType::done) {
        end_turn(who, event.result());
    } else {
        tally.calls++;
    }
}

void Minds::start_turn(std::size_t who)
{
    Mind &mind = minds_[who];
    Person &person = world_.people[who];
    auto started = mind.agent.start(mind.unheard, queue_, who);
    mind.unheard.clear();
    person.speech.clear();
    person.is_thinking = true;
    turns_open_++;
    if (started)
        mind.turn = *std::move(started);
    else
        end_turn(who, started.error());
}

void Minds::end_turn(std::size_t who, const Expected<seepient::Result> &result)
{
    Person &person = world_.people[who];
    minds_[who].turn = {};
    turns_open_--;
    tally.turns++;
    person.is_thinking = false;
    person.speech_left = 6 + float(person.speech.size()) / 15;
    if (who < role_count && !person.speech.empty())
        world_.news.push_back({person.name + ": " + person.speech, true});
    if (!result && result.error().code() != seepient::Code::aborted) {
        tally.failures++;
        world_.news.push_back(
            {"The " + person.name + " is lost for words. " + result.error().what()});
    }
    if (!minds_[who].unheard.empty())
        addressed_.push_back(who);
}

std::size_t Minds::turns_open() const
{
    return turns_open_;
}

void Minds::interrupt()
{
    addressed_.clear();
    for (Mind &mind : minds_) {
        mind.unheard.clear();
        mind.turn.abort();
    }
}

void Minds::hush()
{
    interrupt();
    for (const Event &event : queue_.events())
        hear(event);
}

seepient::Agent &Minds::agent(std::size_t who)
{
    return minds_[who].agent;
}
