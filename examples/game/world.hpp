/* The village and its rules. It knows nothing of models or of drawing. */
#ifndef VILLAGE_WORLD_HPP
#define VILLAGE_WORLD_HPP

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

constexpr int world_width = 320, world_height = 200;

struct Point {
    float x = 0, y = 0;
};
float distance(Point a, Point b);

struct Place {
    const char *name;
    Point at;
};
constexpr std::array<Place, 6> places{{{"bakery", {74, 88}},
                                       {"forge", {246, 88}},
                                       {"gate", {182, 80}},
                                       {"pond", {98, 164}},
                                       {"garden", {222, 166}},
                                       {"well", {182, 134}}}};

enum Item : std::size_t { coin, fish, flower, bread, lantern, item_count };
constexpr std::array<const char *, item_count> item_names{"coin", "fish", "flower", "bread",
                                                          "lantern"};
constexpr std::array<const char *, 3> feelings{"happy", "surprised", "cross"};

/* The player is the first of the people, and any after the guard are a crowd. */
enum Role : std::size_t { player, baker, smith, fisher, gardener, guard, role_count };

struct Person {
    std::string name, character;
    Point at;
    std::array<int, item_count> bag{};

    std::optional<Point> goal;
    float stride = 0; /* how far this walk has come */
    std::string speech;
    float speech_left = 0; /* seconds */
    bool is_thinking = false;
    std::size_t feeling = 0;
    float feeling_left = 0;
};

/* A gift in the air. */
struct Toss {
    Item item;
    std::size_t from, to;
    float progress = 0;
};

struct News {
    std::string line;
    bool is_speech = false;
};

struct World {
    std::vector<Person> people;
    std::vector<Toss> tosses;
    bool gate_is_open = false;
    float clock = 0;

    std::vector<News> news; /* for the player, who takes it from here */

    explicit World(std::size_t characters = role_count - 1);
    void advance(float seconds);
    void step(Person &person, Point towards, float seconds) const;

    bool are_near(std::size_t a, std::size_t b) const;
    /* The closest character that is near the player. */
    std::optional<std::size_t> neighbour() const;
    Point beside(std::size_t whom, std::size_t comer) const;
    /* False if the giver has none. */
    bool give(Item item, std::size_t from, std::size_t to);
};

/* The nearest spot where one can stand. */
Point on_open_ground(Point point);

#endif
