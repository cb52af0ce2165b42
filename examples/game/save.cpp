/* The save file: {format, version, gateIsOpen, people: [{x, y, bag, conversation}]}. */
#include "minds.hpp"

#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <sstream>
#include <unistd.h>

using seepient::Code;
using seepient::Error;
using seepient::Expected;
using seepient::Value;

namespace
{

/* The old save stays until the new one is whole. */
Expected<> replace_file(const std::string &path, const std::string &text)
{
    const std::string draft = path + ".new";
    std::FILE *file = std::fopen(draft.c_str(), "wb");
    bool written = file && std::fwrite(text.data(), 1, text.size(), file) == text.size() &&
                   std::fflush(file) == 0 && fsync(fileno(file)) == 0;
    if (file)
        written = std::fclose(file) == 0 && written;
    if (written && std::rename(draft.c_str(), path.c_str()) == 0)
        return {};
    const Error error(Code::io_error, std::strerror(errno));
    std::remove(draft.c_str());
    return error;
}

bool read_person(const Value &saved, Person &person)
{
    const auto x = saved["x"].as<std::int16_t>(), y = saved["y"].as<std::int16_t>();
    const auto bag = saved["bag"].as<std::vector<std::uint16_t>>();
    if (!x || !y || !bag || bag->size() != item_count)
        return false;
    person.at = on_open_ground({float(*x), float(*y)});
    std::copy(bag->begin(), bag->end(), person.bag.begin());
    return true;
}

} // namespace

Expected<> save(const std::string &path, const World &world, Minds &minds)
{
    std::ostringstream json;
    json << R"({"format": "seepient-village", "version": 1, "gateIsOpen": )" << std::boolalpha
         << world.gate_is_open << R"(, "people": [)";
    for (std::size_t who = 0; who < world.people.size(); who++) {
        const Person &person = world.people[who];
        json << (who ? ",\n" : "\n") << R"({"x": )" << std::lround(person.at.x) << R"(, "y": )"
             << std::lround(person.at.y) << R"(, "bag": [)";
        for (std::size_t item = 0; item < item_count; item++)
            json << (item ? ", " : "") << person.bag[item];
        json << ']';
        if (who != player) {
            const Expected<Value> conversation = minds.agent(who).export_conversation();
            if (!conversation)
                return conversation.error();
            json << R"(, "conversation": )" << conversation->json();
        }
        json << '}';
    }
    json << "\n]}\n";
    return replace_file(path, json.str());
}

Expected<> load(const std::string &path, World &world, Minds &minds)
{
    const std::ifstream file(path, std::ios::binary);
    if (!file)
        return Error(Code::io_error, std::strerror(errno));
    std::ostringstream json;
    json << file.rdbuf();
    const Expected<Value> saved = Value::parse(json.str());
    if (!saved)
        return saved.error();
    const Value people = (*saved)["people"];
    if ((*saved)["format"].string() != "seepient-village" || (*saved)["version"].integer() != 1 ||
        people.size() != world.people.size())
        return Error(Code::unsupported, "It is no save of this version of the game.");

    world.gate_is_open = (*saved)["gateIsOpen"].boolean();
    std::size_t who = 0;
    for (const Value &person : people) {
        if (!read_person(person, world.people[who]))
            return Error(Code::invalid_argument, "Someone's place or bag is damaged.");
        if (who != player) {
            auto imported = minds.agent(who).import_conversation(person["conversation"].json());
            if (!imported)
                return imported;
        }
        who++;
    }
    return {};
}
