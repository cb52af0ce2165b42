/* A surface to draw on: shapes, sprites written as text, and words. */
#ifndef VILLAGE_CANVAS_HPP
#define VILLAGE_CANVAS_HPP

#include <SDL.h>
#include <SDL_ttf.h>
#include <initializer_list>
#include <memory>
#include <string>

using Colour = Uint32; /* 0xRRGGBB */
using Surface = std::unique_ptr<SDL_Surface, decltype(&SDL_FreeSurface)>;
using Font = std::unique_ptr<TTF_Font, decltype(&TTF_CloseFont)>;

constexpr Colour ink = 0x33283c, paper = 0xfffaf0;

/* Null for no text. A `width` wraps it. */
Surface lettering(const Font &font, const std::string &text, Colour colour, int width = 0);

class Canvas
{
public:
    Canvas(int width, int height);

    void box(int x, int y, int width, int height, Colour colour);
    void rounded(int x, int y, int width, int height, int radius, Colour colour);
    void oval(int x, int y, int radius_x, int radius_y, Colour colour);
    /* Darkens what is there. */
    void shadow(int x, int y, int radius_x, int radius_y);
    /* Rows end with '|'. The digit n is the nth colour, and anything else is clear. */
    void sprite(int x, int y, const char *rows, std::initializer_list<Colour> colours,
                int size = 1);
    /* Leaves out the rows above `top`. */
    void paste(SDL_Surface *picture, int x, int y, int top = 0);

    SDL_Surface *get() const
    {
        return surface_.get();
    }

private:
    Surface surface_;
};

#endif
