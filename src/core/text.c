/* What needs libyaml or PCRE2. A schema that cannot be checked in full is refused. */
#include "base/yaml.h"
#include "core/left_out.h"
#include "providers/recording.h"
#include "tools/schema/pattern.h"

sp_error *sp_yaml_parse_in(sp_arena *arena, sp_text text, const sp_json **json)
{
    (void)arena, (void)text;
    *json = NULL;
    return sp_left_out("YAML, only JSON");
}

sp_error *sp_pattern_compile(sp_arena *arena, const char *source, const sp_pattern **pattern)
{
    (void)arena, (void)source;
    *pattern = NULL;
    return sp_left_out("regular expressions");
}

bool sp_pattern_matches(const sp_pattern *pattern, const char *text, sp_matcher *matcher)
{
    (void)pattern, (void)text;
    matcher->budget.exhausted = true;
    return false;
}

void sp_matcher_free(sp_matcher *matcher)
{
    (void)matcher;
}

sp_error *sp_replay_load(const char *path, sp_replay **replay)
{
    (void)path;
    *replay = NULL;
    return sp_left_out("replay of recordings");
}

sp_error *sp_replay_next(sp_replay *replay, const sp_model_setup *setup, const sp_turn *turn,
                         sp_plan *plan, sp_response *response)
{
    (void)setup, (void)turn, (void)plan, (void)response;
    return sp_replay_load(NULL, &replay);
}

void sp_replay_move_paths(const sp_replay *replay, sp_message *message)
{
    (void)replay, (void)message;
}

void sp_replay_free(sp_replay *replay)
{
    (void)replay;
}
