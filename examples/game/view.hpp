/* Draws the world in large pixels, and then the bubbles and the bar in small ones. */
#ifndef VILLAGE_VIEW_HPP
#define VILLAGE_VIEW_HPP

#include "canvas.hpp"
#include "world.hpp"

constexpr int zoom = 3, bar_height = 64;
constexpr int window_width = world_width * zoom, window_height = world_height * zoom + bar_height;

/* What the player is doing, and has last been told. */
struct Controls {
    std::optional<std::size_t> listener;
    std::string typed, notice;
};

class View
{
public:
    explicit View(Font font);
    SDL_Surface *draw(const World &world, const Controls &controls);

private:
    void draw_bubble(const Person &person, float clock);
    void draw_bar(const World &world, const Controls &controls);

    Font font_;
    Canvas backdrop_{world_width, world_height}, scene_{world_width, world_height};
    Canvas screen_{window_width, window_height};
};

/* In scenery.cpp: what never moves, what does, and what people can walk behind. */
void paint_backdrop(Canvas &canvas);
void paint_motion(Canvas &canvas, const World &world);
void paint_well(Canvas &canvas);
constexpr float well_y = 130;

#endif
