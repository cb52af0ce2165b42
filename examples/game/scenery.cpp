#include "view.hpp"

#include <cmath>
#include <random>

namespace
{

constexpr Colour wood = 0x8a5a3c, dark_wood = 0x5c3b2e, stone = 0xa9a4ad, dark_stone = 0x837e90,
                 light_stone = 0xc6c1c4, sand = 0xe3cc9a, grass = 0x82bd62, leaf = 0x4a9456;

struct Dice {
    std::minstd_rand numbers{7};
    int operator()(int sides)
    {
        return int(numbers() % unsigned(sides));
    }
};

void bricks(Canvas &c, int x, int y, int width, int height, Colour face, Colour joint)
{
    c.box(x, y, width, height, face);
    for (int row = 0; row + 4 <= height; row += 4) {
        c.box(x, y + row + 3, width, 1, joint);
        for (int column = row % 8 + 2; column < width; column += 8)
            c.box(x + column, y + row, 1, 3, joint);
    }
}

void tree(Canvas &c, int x, int y)
{
    c.shadow(x + 2, y, 11, 3);
    c.box(x - 2, y - 12, 4, 13, dark_wood);
    c.oval(x, y - 19, 13, 10, 0x37784d);
    c.oval(x - 1, y - 22, 11, 9, leaf);
    c.oval(x - 3, y - 25, 6, 4, 0x6db35e);
    c.sprite(x - 8, y - 24, "..........0|0|||.....0||..............0|", {0xe8574f}, 1);
}

void house(Canvas &c, int x, Colour wall, Colour roof, Colour tile)
{
    c.shadow(x + 38, 73, 42, 3);
    bricks(c, x + 54, 13, 9, 16, 0xa66a55, 0x84503f);
    c.box(x + 53, 12, 11, 2, dark_wood);
    c.box(x + 3, 44, 68, 29, wall);
    for (const int post : {3, 26, 46, 69})
        c.box(x + post, 44, 2, 29, dark_wood);
    bricks(c, x + 3, 69, 68, 4, stone, dark_stone);
    for (int row = 0; row < 6; row++)
        bricks(c, x + 10 - 2 * row, 22 + 4 * row, 54 + 4 * row, 4, roof, tile);
    c.shadow(x + 37, 46, 34, 1);
    c.rounded(x + 31, 53, 12, 20, 3, wood);
    c.box(x + 31, 68, 12, 5, wood);
    c.box(x + 40, 63, 1, 2, 0xffd36b);
    for (const int window : {9, 52}) {
        c.box(x + window, 53, 13, 11, dark_wood);
        for (const int pane : {1, 7})
            c.box(x + window + pane, 54, 5, 9, 0xffe29a);
    }
}

void paint_distance(Canvas &c, Dice &dice)
{
    for (int y = 0; y < 48; y++)
        c.box(0, y, world_width, 1, 0x8ccbf0 + Colour(y / 4) * 0x080300);
    for (int x = 0; x < world_width; x++) {
        c.box(x, int(27 + 6 * std::sin(x / 23.) + 2 * std::sin(x / 7.)), 1, 40, 0x9dbfd0);
        c.box(x, int(35 + 4 * std::sin(x / 31. + 2)), 1, 40, 0x74a98a);
    }
    bricks(c, 0, 46, world_width, 24, stone, dark_stone);
    for (int x = 0; x < world_width; x += 10)
        c.box(x, 42, 6, 4, light_stone);
    for (int i = 0; i < 40; i++)
        c.oval(dice(world_width), 66 + dice(4), 2 + dice(3), 1 + dice(2), leaf);
    bricks(c, 136, 30, 48, 40, light_stone, stone);
    for (int x = 136; x < 184; x += 7)
        c.box(x, 26, 5, 4, light_stone);
    for (const int x : {138, 176})
        c.sprite(x, 38, "000000|000000|001100|011110|001100|000000|000000|00..00|0....0|",
                 {0xc4484b, 0xffd36b});
}

void paint_ground(Canvas &c, Dice &dice)
{
    c.box(0, 70, world_width, 130, grass);
    for (int i = 0; i < 50; i++)
        c.oval(dice(world_width), 78 + dice(122), 6 + dice(12), 2 + dice(3), 0x8bc569);
    for (int i = 0; i < 150; i++)
        c.sprite(dice(world_width), 72 + dice(128), "0.0|.0|", {0x68a655});
    for (int i = 0; i < 45; i++)
        c.sprite(dice(world_width), 74 + dice(126), ".0|010|.0|",
                 {i % 3 ? 0xfff4e0U : 0xf7a8c4U, 0xffd36b});

    for (const int edge : {1, 0}) {
        const Colour colour = edge ? 0xc9b07f : sand;
        for (int t = 0; t <= 104; t += 2) {
            const int y = 78 + int(38 * std::sin(t / 66.));
            c.oval(56 + t, y, 10 + edge, 5 + edge, colour);
            c.oval(264 - t, y, 10 + edge, 5 + edge, colour);
        }
        for (int y = 74; y < 206; y += 2)
            c.oval(160 + int(y > 130 ? 6 * std::sin((y - 130) / 20.) : 0), y, 14 + edge, 4, colour);
        c.oval(160, 128, 50 + edge, 25 + edge, colour);
    }
    for (int i = 0; i < 130; i++) {
        const int x = dice(92) - 46, y = dice(46) - 23;
        if (x * x + 4 * y * y < 44 * 44)
            c.box(158 + x, 128 + y, 3 + dice(2), 2, i % 2 ? 0xd4bb8b : 0xeedcb2);
    }
}

void paint_pond_and_garden(Canvas &c)
{
    c.oval(46, 168, 43, 24, 0xc9b07f);
    c.oval(46, 168, 40, 22, 0x4287b8);
    c.oval(46, 170, 38, 20, 0x5aa9d6);
    for (const auto &[x, y] : {std::pair{24, 162}, {33, 180}, {58, 158}}) {
        c.oval(x, y, 4, 2, leaf);
        c.sprite(x - 2, y - 2, ".0|010|", {0xf7a8c4, paper});
    }
    for (const int x : {8, 12, 66, 70, 73})
        c.sprite(x, 176 + x % 5 + x / 20, "1|1|1|0|0.0|0.0|00|0|", {leaf, dark_wood});
    bricks(c, 70, 161, 22, 8, 0xb07f52, wood);

    c.rounded(238, 151, 76, 40, 4, 0x7a5238);
    for (int row = 0; row < 4; row++) {
        c.box(241, 160 + 9 * row, 70, 1, dark_wood);
        for (int x = 243; x < 308; x += 9)
            c.sprite(x, 153 + 9 * row,
                     row % 2 ? "||.222|22122|21112|22122|.222|"
                             : ".000|00300|.000|..2|2.2.2|.222|..2|",
                     {row ? 0xb58be0U : 0xf0657aU, 0xa5d67a, leaf, 0xffd36b});
    }
    c.box(236, 145, 80, 1, paper);
    for (int x = 237; x < 316; x += 6)
        c.box(x, 142, 2, 8, 0xf0e2c8);
}

} // namespace

void paint_backdrop(Canvas &c)
{
    Dice dice;
    paint_distance(c, dice);
    paint_ground(c, dice);
    paint_pond_and_garden(c);
    tree(c, 6, 76);
    tree(c, 113, 74);
    tree(c, 209, 75);
    tree(c, 315, 77);

    house(c, 19, 0xf6e3c0, 0xd0644c, 0xab4c3f);
    for (int stripe = 0; stripe < 7; stripe++)
        c.box(24 + 3 * stripe, 50, 3, 6 - stripe % 2, stripe % 2 ? 0xfff4e0 : 0xe0605a);
    c.box(25, 64, 19, 2, wood);
    for (const int x : {29, 35, 41})
        c.oval(x, 62, 2, 1, 0xd9974a);

    house(c, 227, 0xc9b8a6, 0x5f6f96, 0x4a567a);
    c.sprite(281, 69, "111111111111|.0000000000|...00000|....000|...00000|..2222222|..2222222|",
             {0x4d4a5c, dark_stone, wood});
}

void paint_motion(Canvas &c, const World &world)
{
    const auto tick = int(world.clock * 6);
    for (int cloud = 0; cloud < 4; cloud++) {
        const int x = (tick / 3 + cloud * 97) % 380 - 30, y = 5 + cloud % 2 * 2;
        c.oval(x, y + 1, 14, 2, 0xf4fbff);
        c.oval(x - 2, y - 1, 7, 2, 0xf4fbff);
    }
    for (int puff = 0; puff < 6; puff++) {
        const int age = (tick / 2 + puff * 4) % 12;
        c.oval((puff < 3 ? 77 : 285) + age / 2, 10 - age, 2 + age / 5, 1 + age / 6, 0xe4e2ea);
    }
    for (int ripple = 0; ripple < 6; ripple++)
        c.box(20 + ripple * 17 % 44, 157 + ripple * 5, 2 + (tick / 3 + ripple) % 4, 1, 0xb4e0f2);
    c.box(280, 60 - tick % 2, 5, 3 + tick % 2, 0xf58a3c);
    c.box(286, 59 + tick % 2, 5, 4 - tick % 2, 0xf58a3c);

    c.rounded(146, 42, 28, 28, 9, world.gate_is_open ? 0xcdeaf5 : wood);
    c.box(146, 56, 28, 14, world.gate_is_open ? grass : wood);
    if (world.gate_is_open) {
        for (int row = 0; row < 14; row++)
            c.box(159 - row, 56 + row, 2 + 2 * row, 1, sand);
        return;
    }
    for (int x = 151; x < 172; x += 6)
        c.box(x, 45, 1, 25, dark_wood);
    c.box(145, 58, 30, 3, 0x4d4a5c);
}

void paint_well(Canvas &c)
{
    c.shadow(162, 134, 14, 4);
    c.oval(160, 132, 11, 4, dark_stone);
    bricks(c, 149, 125, 22, 8, stone, dark_stone);
    c.oval(160, 125, 11, 4, light_stone);
    c.oval(160, 125, 8, 2, 0x35618c);
    for (const int x : {150, 168})
        c.box(x, 110, 2, 15, dark_wood);
    c.sprite(158, 112, "..0|..0|..0|.111|.111|.111|", {sand, wood});
    bricks(c, 149, 104, 22, 4, 0xd0644c, 0xab4c3f);
    bricks(c, 146, 108, 28, 4, 0xd0644c, 0xab4c3f);
}
