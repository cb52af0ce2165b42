/* A store of each kind, in memory, as a user of the header would write it. */
#ifndef TEST_MEMORY_STORES_HPP
#define TEST_MEMORY_STORES_HPP

#include <map>
#include <seepient/seepient.hpp>

namespace memory
{

using seepient::Code;
using seepient::Error;
using seepient::Expected;
using Text = std::string_view;

/* Keys are the principal, a line feed and the name. */
template <class T> using Table = std::map<std::string, T>;

inline std::string key_of(Text principal, Text name)
{
    return std::string(principal).append("\n").append(name);
}

inline Text name_in(Text key)
{
    return key.substr(key.find('\n') + 1);
}

inline bool starts_with(Text text, Text start)
{
    return text.substr(0, start.size()) == start;
}

inline Expected<> unless(bool holds, Code code)
{
    return holds ? Expected<>() : Error(code, seepient::to_string(code));
}

struct Audit : seepient::AuditStore {
    struct Row {
        std::string key, record, hash;
    };
    Table<std::vector<Row>> trails;

    Expected<> append(const std::vector<Entry> &entries, bool) override
    {
        for (const Entry &entry : entries) {
            std::vector<Row> &rows = trails[std::string(entry.principal)];
            if (std::any_of(rows.begin(), rows.end(), [&](Row &r) { return r.key == entry.key; }))
                continue;
            std::string hash = link(rows.empty() ? nullptr : rows.back().hash.c_str(),
                                    std::int64_t(rows.size()) + 1, entry.record);
            rows.push_back({std::string(entry.key), std::string(entry.record), hash});
        }
        return {};
    }
    Expected<> query(Text principal, seepient::OptionalText run_id, std::int64_t after,
                     const Rows &visit) override
    {
        std::int64_t sequence = 0;
        for (const Row &row : trails[std::string(principal)])
            if (++sequence > after && (!run_id || *run_id == row.key.substr(0, row.key.rfind('.'))))
                if (!visit(sequence, row.record, row.hash))
                    break;
        return {};
    }
};

struct Policy : seepient::PolicyStore {
    Table<Document> documents;

    Expected<Document> load(Text principal, Text project, std::int64_t) override
    {
        return documents[key_of(principal, project)];
    }
    Expected<> save(Text principal, Text project, std::int64_t expected, Text json) override
    {
        Document &stored = documents[key_of(principal, project)];
        if (stored.version != expected)
            return unless(false, Code::conflict);
        stored = {expected + 1, std::string(json)};
        return {};
    }
};

struct Ledger : seepient::LedgerStore {
    Table<Code> refusals;

    Expected<> consume(Text principal, Text key, std::int64_t) override
    {
        const auto [entry, is_new] = refusals.emplace(key_of(principal, key), Code::conflict);
        return unless(is_new, entry->second);
    }
    Expected<> revoke(Text principal, Text key, std::int64_t) override
    {
        const Code code = refusals.emplace(key_of(principal, key), Code::denied).first->second;
        return unless(code == Code::denied, code);
    }
};

struct Credentials : seepient::CredentialStore {
    Table<std::string> values;

    Expected<std::string> get(Text principal, Text id) override
    {
        const auto found = values.find(key_of(principal, id));
        if (found == values.end())
            return Error(Code::not_found, "There is no such credential.");
        return found->second;
    }
    Expected<> put(Text principal, Text id, Text value) override
    {
        values[key_of(principal, id)] = value;
        return {};
    }
    Expected<> remove(Text principal, Text id) override
    {
        return unless(values.erase(key_of(principal, id)) != 0, Code::not_found);
    }
    Expected<std::vector<std::string>> list(Text principal) override
    {
        std::vector<std::string> ids;
        for (const auto &entry : values)
            if (starts_with(entry.first, key_of(principal, "")))
                ids.emplace_back(name_in(entry.first));
        return ids;
    }
};

struct Tools : seepient::ToolStore {
    struct Tool {
        std::int64_t version = 0;
        std::string document; /* empty once it is removed */
    };
    Table<Tool> tools;

    Expected<> get(Text principal, Text slug, const Rows &visit) override
    {
        if (const Tool &tool = tools[key_of(principal, slug)]; !tool.document.empty())
            visit(slug, tool.version, tool.document);
        return {};
    }
    Expected<> list(Text principal, Text prefix, const Rows &visit) override
    {
        for (const auto &[key, tool] : tools)
            if (starts_with(key, key_of(principal, prefix)) && !tool.document.empty())
                if (!visit(name_in(key), tool.version, tool.document))
                    break;
        return {};
    }
    Expected<> save(Text principal, std::vector<Change> &changes) override
    {
        for (const Change &change : changes) {
            const Tool &tool = tools[key_of(principal, change.slug)];
            if (change.version != (tool.document.empty() ? 0 : tool.version))
                return unless(false, Code::conflict);
        }
        for (Change &change : changes) {
            Tool &tool = tools[key_of(principal, change.slug)];
            tool.document = change.document.value_or("");
            change.version = ++tool.version;
        }
        return {};
    }
};

struct Sessions : seepient::SessionStore {
    struct Session {
        std::string key, instance, summary;
        std::int64_t rank = 0;
        std::vector<std::string> entries;
    };
    std::vector<Session> sessions; /* the latest to change first */
    std::int64_t last_rank = 0;

    auto find(Text principal, Text id)
    {
        return std::find_if(sessions.begin(), sessions.end(),
                            [&](const Session &s) { return s.key == key_of(principal, id); });
    }
    Expected<> append(Text principal, Text id, const Addition &more) override
    {
        auto found = find(principal, id);
        if (found == sessions.end() && more.expected == 0)
            found = sessions.insert(found,
                                    {key_of(principal, id), std::string(more.instance), {}, 0, {}});
        if (found == sessions.end() || found->instance != more.instance ||
            std::int64_t(found->entries.size()) != more.expected)
            return unless(false, Code::conflict);
        found->entries.insert(found->entries.end(), more.entries.begin(), more.entries.end());
        found->summary = more.summary;
        found->rank = ++last_rank;
        std::rotate(sessions.begin(), found, found + 1);
        return {};
    }
    Expected<> read(Text principal, Text id, std::int64_t after, const Entries &visit) override
    {
        const auto found = find(principal, id);
        for (auto i = std::size_t(after); found != sessions.end() && i < found->entries.size(); i++)
            if (!visit(found->instance, std::int64_t(i) + 1, found->entries[i]))
                break;
        return {};
    }
    Expected<> list(Text principal, std::int64_t before, std::size_t limit,
                    const Rows &visit) override
    {
        for (const Session &session : sessions)
            if (starts_with(session.key, key_of(principal, "")) && session.rank < before)
                if (limit-- == 0 || !visit(name_in(session.key), session.rank, session.summary))
                    break;
        return {};
    }
    Expected<> remove(Text principal, Text id) override
    {
        const auto found = find(principal, id);
        if (found == sessions.end())
            return unless(false, Code::not_found);
        sessions.erase(found);
        return {};
    }
};

inline std::vector<seepient::Store> all_six()
{
    return {std::make_shared<Audit>(),  std::make_shared<Policy>(),
            std::make_shared<Ledger>(), std::make_shared<Credentials>(),
            std::make_shared<Tools>(),  std::make_shared<Sessions>()};
}

} // namespace memory

#endif
