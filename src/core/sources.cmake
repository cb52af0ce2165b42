# The engine-only build: takes these out of `sources`, and adds the files here, which stand in for
# what the rest would call.

set(left_out
    # Built-in tools, and what only they use
    "tools/builtins/" "tools/web/(chat|markdown|prose)" "brokers/(browser|mail)/"
    # Commands and their sandbox
    "brokers/process/" "brokers/(ignored|stream)" "api/doctor"
    "os/(child|confined|deputy|filter|lockdown|neighbour|notify|seccomp)"
    # MCP
    "(api|brokers|tools)/mcp" "agent/gateway"
    # Skills
    "brokers/skills/" "(agent/skills|base/skill)\\.c"
    # Script and database tools, and importing OpenAPI
    "brokers/(script|sql)/" "tools/declared/(script|database)" "api/(scripts|tool_import)"
    "tools/openapi/"
    # The gate's knowledge of all those
    "gate/kinds/(browser|mail|mcp|process|script|skill|sql)"
    # What needs libpq, libyaml or PCRE2
    "(io|stores)/postgres/" "base/yaml" "tools/schema/pattern" "providers/(likeness|replay)")
foreach(pattern IN LISTS left_out)
    list(FILTER sources EXCLUDE REGEX "^${pattern}")
endforeach()

# Names, options and limits are the same in both builds.
list(APPEND sources tools/builtins/table.c brokers/mcp/oauth/options.c brokers/mcp/oauth/syntax.c
                    brokers/process/sandbox.c brokers/skills/source.c)

file(GLOB stand_ins CONFIGURE_DEPENDS core/*.c)
list(APPEND sources ${stand_ins})
