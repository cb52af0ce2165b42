/* Loading a skill's instructions, or another file of its folder. */
#include "base/skill.h"
#include "base/path.h"
#include "base/sensitive.h"
#include "gate/kind.h"

static sp_need need_of(const sp_skill *skill, const sp_file *file)
{
    sp_need need = {SP_EFFECT_FILE_READ, file->canonical, SP_ACCESS_READ};
    if (!sp_path_is_within(file->canonical, skill->folder))
        return sp_need_in(need, SP_ROW_FORBIDDEN, "reads a file outside the skill's folder");
    if (file->is_state)
        return sp_need_in(need, SP_ROW_FORBIDDEN, "touches the state directory");
    need.by_name_only = sp_path_is_secret(sp_path_relative(file->named, skill->folder)) ||
                        sp_path_is_secret(sp_path_relative(file->canonical, skill->folder));
    if (need.by_name_only)
        return sp_need_in(need, SP_ROW_SENSITIVE, "touches a file that holds secrets");
    /* Package managers install by hard links, and a SKILL.md has shown what it is. */
    if (file->is_linked && !sp_equal(file->canonical, skill->file))
        return sp_need_in(need, SP_ROW_RISKY,
                          "reads a hard link, whose other names may be anywhere");
    return sp_need_in(need, SP_ROW_HARMLESS, "loads a skill");
}

static void derive(sp_deriver *deriver, const sp_draft *draft)
{
    sp_needs_add(deriver, need_of(draft->detail, draft->files));
}

static void digest(sp_hasher *hasher, const sp_draft *draft)
{
    sp_hasher_add_string(hasher, draft->files->canonical);
    sp_hasher_add_integer(hasher, draft->read.whole);
    sp_hasher_add_integer(hasher, draft->read.offset);
}

const sp_kind sp_skill_kind = {&sp_skill_broker, derive, digest, .only_reads = sp_always_reads};
