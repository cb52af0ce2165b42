#include "world.hpp"

#include <algorithm>
#include <cmath>

namespace
{

constexpr float walking_speed = 55, earshot = 30;

struct Oval {
    Point centre, radius;
};
constexpr Oval obstacles[] = {
    {{46, 168}, {47, 27}}, {{160, 130}, {16, 10}}, {{276, 170}, {48, 30}}};

} // namespace

float distance(Point a, Point b)
{
    return std::hypot(a.x - b.x, a.y - b.y);
}

Point on_open_ground(Point point)
{
    for (const auto &[centre, radius] : obstacles) {
        const Point off{(point.x - centre.x) / radius.x, (point.y - centre.y) / radius.y};
        if (distance(off, {}) >= 1)
            continue;
        const float angle = std::atan2(off.y, off.x);
        point = {centre.x + radius.x * std::cos(angle), centre.y + radius.y * std::sin(angle)};
    }
    return {std::clamp(point.x, 6.F, world_width - 6.F),
            std::clamp(point.y, 78.F, world_height - 2.F)};
}

World::World(std::size_t characters)
{
    const auto add = [&](std::string name, Point at, Item item, const char *character) {
        Person &person = people.emplace_back();
        person.name = std::move(name);
        person.character = character;
        person.at = on_open_ground(at);
        person.bag[item] = 3;
    };
    add("You", {150, 168}, coin, "");
    add("Baker", places[0].at, bread,
        "You are cheerful. You give bread for a flower or a coin. The Gardener has flowers.");
    add("Smith", places[1].at, lantern,
        "You are gruff but kind. You give a lantern for a coin. You know the Guard loves bread.");
    add("Fisher", places[3].at, fish,
        "You are dreamy and tell tall tales. You give a fish to anyone who asks.");
    add("Gardener", places[4].at, flower,
        "You are chatty. You give a flower for a fish, which the Fisher has.");
    add("Guard", places[2].at, coin,
        "You are bored and hungry. You open the gate once you are given bread from the Baker.");
    for (std::size_t n = people.size(); n <= characters; n++)
        add("Villager " + std::to_string(n),
            {float(n * 83 % world_width), float(82 + n * 47 % 113)}, Item(n % item_count),
            "You have come for the fair.");
}

/* Whoever meets an obstacle slides along it, and veers so as not to stall head-on. */
void World::step(Person &person, Point towards, float seconds) const
{
    const float left = distance(person.at, towards);
    if (left == 0)
        return;
    const float share = std::min(1.F, walking_speed * seconds / left);
    const Point move{(towards.x - person.at.x) * share, (towards.y - person.at.y) * share};
    Point next = on_open_ground({person.at.x + move.x, person.at.y + move.y});
    if (person.goal && distance(next, person.at) < left * share / 4)
        next = on_open_ground({next.x - move.y, next.y + move.x});
    person.stride += left * share;
    person.at = next;
}

void World::advance(float seconds)
{
    clock += seconds;
    for (Person &person : people) {
        person.feeling_left -= seconds;
        if (!person.is_thinking)
            person.speech_left -= seconds;
        if (!person.goal)
            continue;
        step(person, *person.goal, seconds);
        /* A walk ends even if it is stuck, because a tool call may be waiting for it. */
        if (distance(person.at, *person.goal) < 1 || person.stride > 2 * world_width) {
            person.goal.reset();
            person.stride = 0;
        }
    }
    for (Toss &toss : tosses)
        toss.progress += seconds;
    while (!tosses.empty() && tosses.front().progress >= 1)
        tosses.erase(tosses.begin());
}

bool World::are_near(std::size_t a, std::size_t b) const
{
    return distance(people[a].at, people[b].at) <= earshot;
}

std::optional<std::size_t> World::neighbour() const
{
    const Point here = people[player].at;
    const auto closest =
        std::min_element(people.begin() + 1, people.end(), [&](const Person &a, const Person &b) {
            return distance(a.at, here) < distance(b.at, here);
        });
    const auto who = std::size_t(closest - people.begin());
    return are_near(player, who) ? std::optional(who) : std::nullopt;
}

Point World::beside(std::size_t whom, std::size_t comer) const
{
    const Point at = people[whom].at;
    return on_open_ground({at.x + (people[comer].at.x < at.x ? -20.F : 20.F), at.y + 2});
}

bool World::give(Item item, std::size_t from, std::size_t to)
{
    if (people[from].bag[item] == 0)
        return false;
    people[from].bag[item]--;
    people[to].bag[item]++;
    tosses.push_back({item, from, to});
    news.push_back({people[from].name + " gave " + item_names[item] + " to " +
                    (to == player ? "you" : "the " + people[to].name) + "."});
    return true;
}
