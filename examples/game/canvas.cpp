#include "canvas.hpp"

#include <algorithm>
#include <cmath>

namespace
{

int half_width(int row, int radius_x, int radius_y)
{
    const double height = row / (radius_y + 0.5);
    return int(std::lround(radius_x * std::sqrt(1 - height * height)));
}

} // namespace

Surface lettering(const Font &font, const std::string &text, Colour colour, int width)
{
    const SDL_Color parts{Uint8(colour >> 16), Uint8(colour >> 8), Uint8(colour), 255};
    return {TTF_RenderUTF8_Blended_Wrapped(font.get(), text.c_str(), parts, Uint32(width)),
            SDL_FreeSurface};
}

Canvas::Canvas(int width, int height)
    : surface_(SDL_CreateRGBSurfaceWithFormat(0, width, height, 32, SDL_PIXELFORMAT_RGB888),
               SDL_FreeSurface)
{
}

void Canvas::box(int x, int y, int width, int height, Colour colour)
{
    const SDL_Rect area{x, y, width, height};
    SDL_FillRect(get(), &area, colour);
}

void Canvas::rounded(int x, int y, int width, int height, int radius, Colour colour)
{
    box(x, y + radius, width, height - 2 * radius, colour);
    for (int row = 0; row < radius; row++) {
        const int inset = radius - half_width(radius - row, radius, radius);
        box(x + inset, y + row, width - 2 * inset, 1, colour);
        box(x + inset, y + height - 1 - row, width - 2 * inset, 1, colour);
    }
}

void Canvas::oval(int x, int y, int radius_x, int radius_y, Colour colour)
{
    for (int row = -radius_y; row <= radius_y; row++) {
        const int half = half_width(row, radius_x, radius_y);
        box(x - half, y + row, 2 * half, 1, colour);
    }
}

void Canvas::shadow(int x, int y, int radius_x, int radius_y)
{
    for (int row = std::max(0, y - radius_y); row <= std::min(get()->h - 1, y + radius_y); row++) {
        const int half = half_width(row - y, radius_x, radius_y);
        Colour *pixels = static_cast<Colour *>(get()->pixels) + row * (get()->pitch / 4);
        for (int column = std::max(0, x - half); column < std::min(get()->w, x + half); column++)
            pixels[column] -= pixels[column] >> 2 & 0x3f3f3f;
    }
}

void Canvas::sprite(int x, int y, const char *rows, std::initializer_list<Colour> colours, int size)
{
    for (int column = 0; *rows; rows++, column++) {
        if (*rows == '|') {
            column = -1;
            y += size;
        } else if (const auto index = std::size_t(*rows - '0'); index < colours.size()) {
            box(x + column * size, y, size, size, colours.begin()[index]);
        }
    }
}

void Canvas::paste(SDL_Surface *picture, int x, int y, int top)
{
    if (!picture)
        return;
    const SDL_Rect from{0, top, picture->w, picture->h - top};
    SDL_Rect to{x, y, 0, 0};
    SDL_BlitSurface(picture, &from, get(), &to);
}
