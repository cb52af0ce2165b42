/* A village whose people are agents. docs/game.md says how to play it, and how it works. */
#include "meter.hpp"
#include "minds.hpp"
#include "view.hpp"

#include <fstream>
#include <getopt.h>
#include <sstream>
#include <thread>
#include <unistd.h>

using seepient::Expected;

namespace
{

constexpr const char *usage =
    "usage: village [--url URL] [--provider NAME] [--model NAME] [--options FILE]\n"
    "               [--save FILE] [--measure SECONDS]\n"
    "An API key is taken from $VILLAGE_API_KEY. --measure has 200 characters talk at once.\n";

struct Settings {
    seepient::Options model;
    std::string save_path = "village.json";
    double measure_seconds = 0;
};

struct Village {
    World world;
    Minds minds;

    Village(const Settings &settings, std::size_t characters)
        : world(characters), minds(world, settings.model)
    {
    }
};

class Game
{
public:
    explicit Game(Settings settings) : settings_(std::move(settings))
    {
    }

    /* A failure leaves the present village as it is. */
    Expected<> begin(bool from_save)
    {
        auto made = std::make_unique<Village>(settings_, is_measuring() ? 200 : role_count - 1);
        if (Expected<> awake = made->minds.wake(); !awake)
            return awake;
        if (from_save) {
            if (const auto loaded = load(settings_.save_path, made->world, made->minds); !loaded)
                return file_error("load", loaded.error());
        }
        village_ = std::move(made);
        controls_ = {};
        visiting_.reset();
        wants_save_ = false;
        return {};
    }

    Expected<> play(SDL_Window *window, View &view)
    {
        Meter meter;
        auto last = std::chrono::steady_clock::now(), due = last;
        while (is_playing_) {
            const auto now = std::chrono::steady_clock::now();
            const float seconds = std::min(0.1F, std::chrono::duration<float>(now - last).count());
            last = now;
            for (SDL_Event event; SDL_PollEvent(&event);)
                if (!is_measuring() || event.type == SDL_QUIT)
                    handle(event);
            walk(seconds);
            if (is_measuring()) {
                stir_crowd();
                meter.time([&] { village_->minds.update(); });
                is_playing_ = is_playing_ && meter.seconds() < settings_.measure_seconds;
            } else {
                village_->minds.update();
            }
            if (wants_save_ && village_->minds.turns_open() == 0)
                announce(save_now(), "Saved.");
            tell_news();
            SDL_BlitSurface(view.draw(village_->world, controls_), nullptr,
                            SDL_GetWindowSurface(window), nullptr);
            SDL_UpdateWindowSurface(window);
            due = std::max(due + std::chrono::nanoseconds(1'000'000'000 / 60), now);
            std::this_thread::sleep_until(due);
        }
        if (is_measuring())
            return report(meter);
        village_->minds.hush();
        return save_now();
    }

private:
    bool is_measuring() const
    {
        return settings_.measure_seconds > 0;
    }
    seepient::Error file_error(const std::string &verb, const seepient::Error &cause) const
    {
        return {cause.code(), "Cannot " + verb + " " + settings_.save_path + ": " + cause.what() +
                                  " (--save names another file)"};
    }
    Expected<> save_now()
    {
        wants_save_ = false;
        const auto saved = save(settings_.save_path, village_->world, village_->minds);
        return saved ? saved : file_error("save", saved.error());
    }
    void announce(const Expected<> &outcome, const char *success)
    {
        village_->world.news.push_back({outcome ? success : outcome.error().what()});
    }

    /* The terminal gets a transcript. Speech is on the screen already. */
    void tell_news()
    {
        World &world = village_->world;
        for (const auto &[line, is_speech] : world.news) {
            if (!is_measuring())
                std::printf("%s\n", seepient::for_display(line).c_str());
            if (is_speech)
                continue;
            controls_.notice = line;
            notice_until_ = world.clock + 3 + float(line.size()) / 20;
        }
        std::fflush(stdout);
        world.news.clear();
        if (world.clock > notice_until_)
            controls_.notice.clear();
    }

    void handle(const SDL_Event &event)
    {
        if (event.type == SDL_QUIT)
            is_playing_ = false;
        else if (event.type == SDL_MOUSEBUTTONDOWN)
            click({float(event.button.x) / zoom, float(event.button.y) / zoom});
        else if (event.type == SDL_TEXTINPUT && controls_.listener)
            controls_.typed += event.text.text;
        else if (event.type == SDL_KEYDOWN && controls_.listener)
            edit(event.key.keysym.sym);
        else if (event.type == SDL_KEYDOWN && !event.key.repeat)
            press(event.key.keysym);
    }

    void click(Point at)
    {
        World &world = village_->world;
        controls_.listener = visiting_ = std::nullopt;
        for (std::size_t who = player + 1; who < world.people.size(); who++)
            if (distance(world.people[who].at, {at.x, at.y + 8}) < 12)
                visiting_ = who;
        world.people[player].goal =
            visiting_ ? world.beside(*visiting_, player) : on_open_ground(at);
    }

    void press(const SDL_Keysym &key)
    {
        World &world = village_->world;
        const auto near = world.neighbour();
        const auto item = Item(key.scancode - SDL_SCANCODE_1);
        if (key.sym == SDLK_RETURN && near) {
            address(*near);
        } else if (item < item_count && near && world.give(item, player, *near)) {
            village_->minds.tell(*near, std::string("[The traveller gives you: ") +
                                            item_names[item] + "]");
        } else if (key.sym == SDLK_ESCAPE) {
            village_->minds.interrupt();
        } else if (key.sym == SDLK_F5) {
            wants_save_ = true;
            if (village_->minds.turns_open() > 0)
                world.news.push_back({"Saving once everyone has spoken. Esc interrupts them."});
        } else if (key.sym == SDLK_F9) {
            announce(begin(true), "Loaded.");
        }
    }

    void address(std::size_t who)
    {
        controls_.listener = who;
        village_->world.news.push_back(
            {"You turn to the " + village_->world.people[who].name + ".", true});
    }

    void edit(SDL_Keycode key)
    {
        std::string &typed = controls_.typed;
        if (key == SDLK_BACKSPACE) {
            while (!typed.empty() && (typed.back() & 0xC0) == 0x80)
                typed.pop_back();
            typed.resize(typed.size() - !typed.empty());
        } else if (key == SDLK_RETURN || key == SDLK_ESCAPE) {
            if (key == SDLK_RETURN && typed.find_first_not_of(' ') != typed.npos) {
                village_->minds.tell(controls_.listener.value_or(baker), typed);
                village_->world.news.push_back({"You: " + typed, true});
            }
            typed.clear();
            controls_.listener.reset();
        }
    }

    void walk(float seconds)
    {
        World &world = village_->world;
        Person &you = world.people[player];
        const Uint8 *held = SDL_GetKeyboardState(nullptr);
        const auto across = float(held[SDL_SCANCODE_RIGHT] - held[SDL_SCANCODE_LEFT]);
        const auto down = float(held[SDL_SCANCODE_DOWN] - held[SDL_SCANCODE_UP]);
        if (!controls_.listener && (across != 0 || down != 0)) {
            you.goal.reset();
            visiting_.reset();
            world.step(you, {you.at.x + 100 * across, you.at.y + 100 * down}, seconds);
        } else if (!you.goal) {
            you.stride = 0;
            if (const auto who = std::exchange(visiting_, {}); who && world.are_near(player, *who))
                address(*who);
        }
        world.advance(seconds);
    }

    /* Whoever falls silent is spoken to again. */
    void stir_crowd()
    {
        std::vector<Person> &people = village_->world.people;
        for (std::size_t who = player + 1; who < people.size(); who++)
            if (!people[who].is_thinking)
                village_->minds.tell(who, "[A neighbour greets you.] What is the news?");
    }

    Expected<> report(const Meter &meter) const
    {
        const auto &[deltas, turns, calls, failures] = village_->minds.tally;
        const double seconds = meter.seconds();
        std::printf("%zu characters; each second %.0f deltas, %.1f turns and %.1f tool calls\n",
                    village_->world.people.size() - 1, double(deltas) / seconds,
                    double(turns) / seconds, double(calls) / seconds);
        meter.report();
        if (failures > 0)
            return seepient::failure(std::to_string(failures) + " turns failed. " +
                                     controls_.notice);
        return {};
    }

    Settings settings_;
    std::unique_ptr<Village> village_;
    Controls controls_;
    std::optional<std::size_t> visiting_; /* whom the player is walking up to */
    float notice_until_ = 0;
    bool is_playing_ = true, wants_save_ = false;
};

/* Later arguments override earlier ones. */
Expected<Settings> read_arguments(int argc, char **argv)
{
    const option known[] = {{"url", 1, nullptr, 'u'},
                            {"provider", 1, nullptr, 'p'},
                            {"model", 1, nullptr, 'm'},
                            {"options", 1, nullptr, 'o'},
                            {"save", 1, nullptr, 's'},
                            {"measure", 1, nullptr, 't'},
                            {}};
    Settings settings;
    settings.model.api_key(std::getenv("VILLAGE_API_KEY"));
    for (int letter; (letter = getopt_long(argc, argv, "", known, nullptr)) != -1;) {
        std::ostringstream json;
        if (letter == 'u')
            settings.model.base_url(optarg);
        else if (letter == 'p')
            settings.model.provider(optarg);
        else if (letter == 'm')
            settings.model.model(optarg);
        else if (letter == 's')
            settings.save_path = optarg;
        else if (letter == 'o' && json << std::ifstream(optarg).rdbuf())
            settings.model.json(json.str());
        else if (letter == 'o')
            return seepient::failure(std::string("Cannot read options from ") + optarg + ".");
        else if (letter != 't' || !((settings.measure_seconds = std::atof(optarg)) > 0))
            return seepient::failure(usage);
    }
    if (argc == 1 || optind < argc)
        return seepient::failure(usage);
    /* Nothing on the disk, and no tools but the game's. */
    settings.model.json(R"({"stateDir": false, "sessionId": null, "tools": []})");
    if (const auto route = seepient::models::resolve(settings.model); !route)
        return route.error();
    return settings;
}

Expected<> run(int argc, char **argv)
{
    const Expected<Settings> settings = read_arguments(argc, argv);
    if (!settings)
        return settings.error();
    Game game(*settings);
    const bool resumes =
        settings->measure_seconds == 0 && access(settings->save_path.c_str(), F_OK) == 0;
    if (Expected<> begun = game.begin(resumes); !begun)
        return begun;

    if (SDL_Init(SDL_INIT_VIDEO) != 0 || TTF_Init() != 0)
        return seepient::failure(std::string("Cannot open the window: ") + SDL_GetError());
    Font font(TTF_OpenFont(FONT, 15), TTF_CloseFont);
    const std::unique_ptr<SDL_Window, decltype(&SDL_DestroyWindow)> window(
        SDL_CreateWindow("Village", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, window_width,
                         window_height, 0),
        SDL_DestroyWindow);
    if (!font || !window)
        return seepient::failure(std::string("Cannot open the window: ") + SDL_GetError());
    View view(std::move(font));
    return game.play(window.get(), view);
}

} // namespace

int main(int argc, char **argv)
{
    if (argc == 2 && std::string_view(argv[1]) == "--help")
        return std::fputs(usage, stdout) < 0;
    const Expected<> outcome = run(argc, argv);
    TTF_Quit();
    SDL_Quit();
    if (!outcome)
        std::fprintf(stderr, "%s\n", seepient::for_display(outcome.error().message()).c_str());
    return outcome ? 0 : 1;
}
