#include "view.hpp"

#include <algorithm>
#include <cmath>

namespace
{

constexpr std::size_t most_bubbles = role_count - 1;
constexpr Colour gold = 0xffd36b, faint = 0xb9aec6;

struct Look {
    Colour clothes, apron, hat;
    const char *hat_shape;
};
constexpr Look looks[role_count] = {
    {0x4a72c4, 0x3b5aa0, 0x3b5aa0, "||.......1|...00001|..000000|.00000000|"},
    {0xe0605a, 0xfff4e0, 0xffffff, "..000000|.00000000|.00000000|..000000|..000000|..000000|"},
    {0x6b6478, 0x6e4630, 0xc4484b, "||||..000000|..0000000|........0|"},
    {0x3f9c9a, 0x2f6f7c, 0xf5c84c, "||...0000|..000000|..000000|0000000000|"},
    {0xb07ad0, 0x5d9e58, 0xf0d68c, "||...0000|...0000|..111111|0000000000|"},
    {0x8d93a8, 0xc4484b, 0xc9cfdc, "....11|....111|...0000|..000000|..000000|..000000|..0....0|"}};

void draw_item(Canvas &c, Item item, int x, int y, int size)
{
    constexpr const char *shapes[item_count] = {
        "..000|.01110|0110110|0110110|0110110|.01110|..000|",
        "|..222..2|.2333222|2433332|.2333222|..222..2|",
        "..555|.55155|..555|...6|.6.6.6|..666|...6|", "|..0000|.071717|07171770|07777770|.000000|",
        "...4|..4.4|.44444|.41814|.41114|.41114|.44444|"};
    c.sprite(x, y, shapes[item],
             {0xb5762f, gold, 0x4287b8, 0x9fd4ea, 0x7d768e, 0xf0657a, 0x5fae5c, 0xe0a458, paper},
             size);
}

void draw_person(Canvas &c, const World &world, std::size_t who)
{
    constexpr Colour skins[] = {0xf2c59b, 0xc98f62, 0x8d5a3e, 0xe8b088};
    constexpr Colour hairs[] = {0x5c3b2e, 0xb5762f, 0x33283c, 0xd9d2c8, 0x9c4a2f};
    const Person &person = world.people[who];
    const Look &look = looks[who % role_count];
    const int step = person.stride > 0 ? 1 + int(person.stride / 6) % 2 : 0;
    const int x = int(person.at.x) - 5, feet = int(person.at.y), y = feet - 17 - step % 2;
    const std::initializer_list<Colour> colours{skins[who % 4], hairs[who % 5], ink, look.clothes,
                                                looks[who * 7 / 6 % role_count].apron};

    c.shadow(x + 5, feet, 6, 2);
    c.sprite(x, y,
             "..111111|.11111111|.10000001|.10200201|..020020|..000000|...0000|"
             "..343343|.33444433|3.344443.3|3.344443.3|0.344443.0|..344443|..333333|",
             colours);
    constexpr const char *legs[] = {"..22..22|..22..22|..22..22|", "..22..22|..22..22|..22|..22|",
                                    "..22..22|......22|......22|"};
    c.sprite(x, y + 14, legs[step], colours);
    if (who < role_count)
        c.sprite(x, y - 3 - 1, look.hat_shape, {look.hat, 0xc4484b});
    if (who == guard)
        c.sprite(x + 9, y - 5,
                 ".1|111|.1|.0|.0|.0|.0|.0|.0|.0|.0|.0|.0|.0|.0|.0|.0|.0|.0|.0|.0|.0|",
                 {0x5c3b2e, 0xe4e8f0});

    constexpr const char *signs[] = {".0.0|00000|00000|.000|..0|", "..1|..1|..1||..1|",
                                     ".2.2|22.22||22.22|.2.2|"};
    if (person.feeling_left > 0)
        c.sprite(x + 10, y - 3 - int(world.clock * 3) % 2, signs[person.feeling],
                 {0xf0657a, gold, 0xc4303b});
}

/* The last `size` bytes at most, from the start of a character. */
std::string tail(const std::string &text, std::size_t size)
{
    std::size_t start = text.size() - std::min(size, text.size());
    while (start < text.size() && (text[start] & 0xC0) == 0x80)
        start++;
    return text.substr(start);
}

} // namespace

View::View(Font font) : font_(std::move(font))
{
    paint_backdrop(backdrop_);
}

SDL_Surface *View::draw(const World &world, const Controls &controls)
{
    const std::vector<Person> &people = world.people;
    std::vector<std::size_t> order, speakers;
    for (std::size_t who = 0; who < people.size(); who++) {
        order.push_back(who);
        if (people[who].is_thinking || (people[who].speech_left > 0 && !people[who].speech.empty()))
            speakers.push_back(who);
    }
    std::stable_sort(order.begin(), order.end(),
                     [&](auto a, auto b) { return people[a].at.y < people[b].at.y; });

    scene_.paste(backdrop_.get(), 0, 0);
    paint_motion(scene_, world);
    auto next = order.begin();
    for (; next != order.end() && people[*next].at.y < well_y; ++next)
        draw_person(scene_, world, *next);
    paint_well(scene_);
    for (; next != order.end(); ++next)
        draw_person(scene_, world, *next);
    for (const auto &[item, from, to, t] : world.tosses) {
        const Point a = people[from].at, b = people[to].at;
        draw_item(scene_, item, int(a.x + (b.x - a.x) * t) - 4,
                  int(a.y + (b.y - a.y) * t - 12 - 60 * t * (1 - t)), 1);
    }

    /* In a crowd, only the first few get their words shown. */
    for (std::size_t i = most_bubbles; i < speakers.size(); i++)
        scene_.sprite(int(people[speakers[i]].at.x) - 3, int(people[speakers[i]].at.y) - 24,
                      "0000000|0101010|0000000|..0|", {paper, ink});
    speakers.resize(std::min(speakers.size(), most_bubbles));
    SDL_Rect whole{0, 0, window_width, world_height * zoom};
    SDL_BlitScaled(scene_.get(), nullptr, screen_.get(), &whole);

    for (std::size_t who = player + 1; who < role_count; who++)
        if (const Surface name = lettering(font_, people[who].name, paper)) {
            const int x = int(people[who].at.x) * zoom - name->w / 2;
            const int y = std::min(int(people[who].at.y) * zoom + 10, whole.h - name->h - 2);
            screen_.rounded(x - 7, y, name->w + 14, name->h + 2, 8, ink);
            screen_.paste(name.get(), x, y + 1);
        }
    for (const std::size_t who : speakers)
        draw_bubble(people[who], world.clock);
    draw_bar(world, controls);
    return screen_.get();
}

/* A long speech scrolls. */
void View::draw_bubble(const Person &person, float clock)
{
    const std::string dots = std::string("•••").substr(0, 3 + 3 * (std::size_t(clock * 3) % 3));
    const Surface words =
        lettering(font_, person.speech.empty() ? dots : tail(person.speech, 1000), ink, 280);
    if (!words)
        return;
    const int shown = std::min(words->h, 7 * TTF_FontLineSkip(font_.get()));
    const int width = std::max(words->w, 28) + 24, height = shown + 16;
    const int mouth = int(person.at.x) * zoom, bottom = (int(person.at.y) - 25) * zoom;
    const int x = std::clamp(mouth - width / 2, 4, window_width - width - 4), y = bottom - height;

    screen_.rounded(x - 2, y - 2, width + 4, height + 4, 12, ink);
    screen_.rounded(x, y, width, height, 10, paper);
    for (int row = 0; row < 10; row++) {
        screen_.box(mouth - 10 + row, bottom + row, 20 - 2 * row, 1, ink);
        screen_.box(mouth - 7 + row, bottom + row, std::max(0, 14 - 2 * row), 1, paper);
    }
    screen_.paste(words.get(), x + 12, y + 8, words->h - shown);
}

void View::draw_bar(const World &world, const Controls &controls)
{
    constexpr int top = world_height * zoom, bag_x = window_width - 60 * int(item_count);
    const auto write = [&](const std::string &text, int x, int y, Colour colour) {
        screen_.paste(lettering(font_, text, colour).get(), x, y);
    };
    screen_.box(0, top, window_width, bar_height, ink);
    if (controls.listener) {
        write("To the " + world.people[*controls.listener].name + ":  " + tail(controls.typed, 56) +
                  (int(world.clock * 2) % 2 ? "" : "▏"),
              16, top + 10, gold);
        write("Enter says it     Esc stops", 16, top + 35, faint);
    } else {
        const auto near = world.neighbour();
        write(near ? "Enter talks to the " + world.people[*near].name + "     1–5 give"
                   : "Find a way through the gate.",
              16, top + 10, paper);
        write("Arrows or a click walk     F5 saves     F9 loads", 16, top + 35, faint);
    }
    screen_.box(bag_x - 8, top, window_width, bar_height, ink);
    for (std::size_t item = 0; item < item_count; item++) {
        const int x = bag_x + 60 * int(item), count = world.people[player].bag[item];
        screen_.rounded(x, top + 7, 54, 50, 6, count ? 0x5d4f6e : 0x40344c);
        draw_item(screen_, Item(item), x + 16, top + 13, 3);
        write(std::to_string(item + 1), x + 3, top + 7, 0x8d80a0);
        write("×" + std::to_string(count), x + 16, top + 36, count ? paper : 0x8d80a0);
    }
    if (const Surface notice = lettering(font_, tail(controls.notice, 600), paper, 900)) {
        screen_.rounded(8, top - notice->h - 20, notice->w + 20, notice->h + 12, 8, ink);
        screen_.paste(notice.get(), 18, top - notice->h - 14);
    }
}
