/* Reading a file, and committing files. */
#include "base/path.h"
#include "base/sensitive.h"
#include "gate/kind.h"
#include "gate/kinds/changes.h"

/* The host chose the workspace, so the names above it say nothing about a file. */
static bool has_name(bool (*matches)(const char *), const sp_workspace *workspace,
                     const sp_file *file)
{
    return matches(sp_path_relative(file->named, workspace->root)) ||
           matches(sp_path_relative(file->canonical, workspace->root));
}

/* A link in the place of a directory of settings would give them names that nothing protects. */
static bool is_hidden_link(const sp_file *file)
{
    return file->staged && file->staged->link &&
           (*sp_path_name(file->canonical) == '.' || strstr(file->canonical, "/.git/"));
}

static sp_need file_need(const sp_workspace *workspace, const sp_file *file, sp_access access)
{
    bool reads = access == SP_ACCESS_READ;
    /* A directory called .env is a Python environment. What is in one is judged for itself. */
    bool secret = !(file->staged && file->staged->is_directory) &&
                  has_name(sp_path_is_secret, workspace, file);
    bool protected =
        !reads && (has_name(sp_path_is_protected, workspace, file) || is_hidden_link(file));
    sp_need need = {.effect = reads ? SP_EFFECT_FILE_READ : SP_EFFECT_FILE_WRITE,
                    .target = file->canonical,
                    .access = access,
                    .by_name_only = secret || protected};

    if (file->is_state)
        return sp_need_in(need, SP_ROW_FORBIDDEN, "touches the state directory");
    if (secret)
        return sp_need_in(need, SP_ROW_SENSITIVE, "touches a file that holds secrets");
    if (protected)
        return sp_need_in(need, SP_ROW_SENSITIVE, "writes a file that runs code or grants rights");
    if (!sp_path_is_within(file->canonical, workspace->root))
        return sp_need_in(need, SP_ROW_SENSITIVE, "touches a file outside the workspace");
    if (workspace->grants_nothing)
        return sp_need_in(need, SP_ROW_SENSITIVE,
                          "touches a file while no workspace is set with cwd");
    if (access == SP_ACCESS_DELETE)
        return sp_need_in(need, SP_ROW_RISKY,
                          "deletes or empties a file that this run did not make");
    if (!reads)
        return sp_need_in(need, SP_ROW_EDIT, "writes a file in the workspace");
    if (file->is_linked)
        return sp_need_in(need, SP_ROW_RISKY,
                          "reads a hard link, whose other names may be anywhere");
    return sp_need_in(need, SP_ROW_HARMLESS, "reads a file in the workspace");
}

static void derive_read(sp_deriver *deriver, const sp_draft *draft)
{
    sp_needs_add(deriver, file_need(deriver->workspace, draft->files, SP_ACCESS_READ));
}

static void derive_commit(sp_deriver *deriver, const sp_draft *draft)
{
    for (size_t i = 0; i < draft->file_count; i++) {
        const sp_file *file = &draft->files[i];
        bool loses = sp_change_loses(file) && !file->is_ignored &&
                     !deriver->was_made(deriver->context, file->canonical);
        sp_needs_add(deriver, file_need(deriver->workspace, file,
                                        loses ? SP_ACCESS_DELETE : SP_ACCESS_WRITE));
    }
}

static void digest(sp_hasher *hasher, const sp_draft *draft)
{
    sp_hasher_add_integer(hasher, (int64_t)draft->file_count);
    for (size_t i = 0; i < draft->file_count; i++) {
        const sp_file *file = &draft->files[i];
        sp_hasher_add_string(hasher, file->canonical);
        sp_hasher_add_string(hasher, file->version);
        sp_hasher_add_integer(hasher, file->remove);
        sp_hasher_add_field(hasher, file->content);
        if (file->staged) {
            sp_hasher_add_string(hasher, file->staged->version);
            sp_hasher_add_string(hasher, file->staged->link);
            sp_hasher_add_integer(hasher, file->staged->mode);
            sp_hasher_add_integer(hasher, file->staged->modified_ns);
        }
    }
    sp_hasher_add_integer(hasher, draft->read.whole);
    sp_hasher_add_integer(hasher, draft->read.offset);
    sp_hasher_add_integer(hasher, draft->read.limit);
}

static void show_read(sp_buf *out, const sp_description *description)
{
    const sp_file *file = description->action->draft->files;
    sp_describe_line(out, description, "read", sp_text_of(file->canonical));
}

const sp_kind sp_read_kind = {&sp_read_broker, derive_read, digest, show_read,
                              .only_reads = sp_always_reads};

const sp_kind sp_commit_kind = {&sp_commit_broker, derive_commit, digest, sp_changes_show,
                                sp_changes_diff};
