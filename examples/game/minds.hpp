/* An agent for each character. All of it runs on the main thread. */
#ifndef VILLAGE_MINDS_HPP
#define VILLAGE_MINDS_HPP

#include "world.hpp"

#include <seepient/seepient.hpp>

class Minds
{
public:
    struct Tally {
        std::size_t deltas = 0, turns = 0, calls = 0, failures = 0;
    };

    Minds(World &world, const seepient::Options &model);
    Minds(const Minds &) = delete; /* the tools point back here */
    seepient::Expected<> wake();

    /* The character answers once it has finished what it is saying. */
    void tell(std::size_t who, std::string_view words);
    /* Once a frame. While the game is played, no other call goes into the library. */
    void update();

    std::size_t turns_open() const;
    void interrupt();
    /* Interrupts everyone, and waits until they have stopped. */
    void hush();
    seepient::Agent &agent(std::size_t who);

    Tally tally;

private:
    struct Mind {
        seepient::Agent agent;
        seepient::Run turn;
        std::string unheard;
    };

    void offer_tools();
    void hear(const seepient::Event &event);
    void end_turn(std::size_t who, const seepient::Expected<seepient::Result> &result);
    void start_turn(std::size_t who);

    World &world_;
    seepient::Options options_;
    seepient::Queue queue_{{seepient::EventType::text}};
    std::vector<Mind> minds_;
    std::vector<std::size_t> addressed_;
    std::vector<seepient::Event> walks_; /* calls of walk_to, to answer on arrival */
    std::size_t turns_open_ = 0;
};

/* The world and every conversation, as one JSON file. No turn may be open. */
seepient::Expected<> save(const std::string &path, const World &world, Minds &minds);
/* Into a new world and its minds, which are of no use after a failure. */
seepient::Expected<> load(const std::string &path, World &world, Minds &minds);

#endif
