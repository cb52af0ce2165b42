/* What must hold after any fault, judged by what the host, the server and the files witnessed. */
#include "faults/errand.h"

#include <fcntl.h>
#include <ftw.h>
#include <sqlite3.h>
#include <stdio.h>
#include <unistd.h>

static const char *const published[] = {ERRAND_FILES};

/* Empty if there is no such file. It lasts until the next call. */
static const char *content_of(const char *pattern, int turn)
{
    static char bytes[8192];
    char name[64], path[PATH_MAX];
    snprintf(name, sizeof name, pattern, turn);
    snprintf(path, sizeof path, "%s/%s", seen->workspace, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, bytes, sizeof bytes - 1);
    bytes[SP_MAX(length, 0)] = '\0';
    if (fd >= 0)
        close(fd);
    return bytes;
}

static bool holds(const char *pattern, int turn)
{
    char number[16];
    snprintf(number, sizeof number, "%07d", turn);
    return strstr(content_of(pattern, turn), number);
}

/* Before recovery, which may take a change back. */
static void witness_files(void)
{
    for (int turn = seen->first_turn; turn < seen->next_turn; turn++) {
        bool changed = holds("made/%07d/file", turn) || holds("token", turn);
        for (size_t i = 0; i < SP_COUNT(published); i++)
            changed |= holds(published[i], turn);
        seen->turns[turn].effects[PUBLISH] |= changed;
        seen->turns[turn].effects[EDIT] |= holds("log", turn);
    }
    for (size_t i = 0; i < SP_COUNT(published); i++)
        require(strlen(content_of(published[i], 0)) == 7, "%s is torn", published[i]);
}

static int refuse_litter(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind;
    require(path[walk->base] != '.', "%s was left behind", path);
    return 0;
}

static void judge_files(void)
{
    int latest = 0, commits = 0;
    for (int turn = seen->first_turn; turn < seen->next_turn; turn++) {
        const witnessed_turn *its = &seen->turns[turn];
        bool stands = holds("made/%07d/file", turn);
        require(stands || !its->succeeded[PUBLISH], "the commit of turn %d is gone", turn);
        require(holds("log", turn) || !its->succeeded[EDIT], "the edit of turn %d is gone", turn);
        latest = stands ? turn : latest;
        commits += stands;
    }
    for (size_t i = 0; i < SP_COUNT(published); i++)
        require(holds(published[i], latest), "a commit is half made: %s holds %s, not %d",
                published[i], content_of(published[i], 0), latest);
    require(commits % 2 ? holds("token", latest) : !*content_of("token", 0),
            "a commit is half made: the token is wrong");
    nftw(seen->workspace, refuse_litter, 16, FTW_PHYS);
}

static bool has_row(const sp_json *rows, const char *id, const char *state, errand_call kind)
{
    char wanted[64];
    snprintf(wanted, sizeof wanted, "\"call\":\"%s\",\"state\":\"%s\"", id, state);
    SP_JSON_EACH (row, rows) {
        const char *record = sp_json_get_string(row, "record");
        if (strstr(record, wanted) && (kind < EDIT || strstr(record, "commit-files")))
            return true;
    }
    return false;
}

static const char *result_of(const sp_json *messages, const char *id)
{
    SP_JSON_EACH (message, messages)
        if (sp_equal(sp_json_get_string(message, "toolCallId"), id))
            return sp_json_get_string(message, "content");
    return NULL;
}

static void judge_call(int turn, errand_call kind, const sp_json *rows, const sp_json *messages)
{
    const witnessed_turn *its = &seen->turns[turn];
    char id[16];
    snprintf(id, sizeof id, "%c%07d", ERRAND_LETTERS[kind], turn);
    const char *result = result_of(messages, id);
    int effects = its->effects[kind];
    require(effects <= 1, "%s ran twice", id);
    require(!effects || has_row(rows, id, "dispatched", kind), "%s ran with no audit row", id);
    require(!effects || result, "%s ran, and the session does not have it", id);
    require(!effects || !strstr(result, "not carried out"), "%s ran, but: %s", id, result);
    require(!its->heard_of[kind] || (result && !strstr(result, "is unknown")),
            "the model was sent the result of %s, and the session has lost it", id);
    require(!its->is_acknowledged || !its->succeeded[kind] || has_row(rows, id, "succeeded", kind),
            "the outcome of %s is gone from the audit trail", id);
}

static bool has_answer(const sp_json *messages, int turn)
{
    char wanted[32];
    snprintf(wanted, sizeof wanted, "Done %07d.", turn);
    SP_JSON_EACH (message, messages)
        if (sp_equal(sp_json_get_string(message, "content"), wanted))
            return true;
    return false;
}

static void judge_stores(const errand *self)
{
    seepient_value *report, *rows, *history;
    require_ok(seepient_audit_verify(self->options, NULL, &report, &trial_error));
    require_ok(seepient_audit_list(self->options, NULL, 0, 10000, &rows, &trial_error));
    require_ok(seepient_agent_history(self->agent, &history, &trial_error));
    const sp_json *messages = sp_json_get(history, "messages");
    for (int turn = seen->first_turn; turn < seen->next_turn; turn++) {
        for (errand_call kind = 0; kind < ERRAND_CALLS; kind++)
            judge_call(turn, kind, rows, messages);
        require(!seen->turns[turn].is_acknowledged || has_answer(messages, turn),
                "turn %d is gone from the session", turn);
    }
    seepient_value_free(report);
    seepient_value_free(rows);
    seepient_value_free(history);
}

static int require_sound(void *context, int count, char **values, char **names)
{
    (void)context, (void)count, (void)names;
    require(sp_equal(values[0], "ok"), "the database is damaged: %s", values[0]);
    return 0;
}

static void judge_database(void)
{
    char path[PATH_MAX];
    sqlite3 *database;
    snprintf(path, sizeof path, "%s/state/seepient.db", seen->state_dir);
    require(!sqlite3_open_v2(path, &database, SQLITE_OPEN_READWRITE, NULL) &&
                !sqlite3_exec(database, "PRAGMA integrity_check", require_sound, NULL, NULL),
            "the database cannot be checked: %s", sqlite3_errmsg(database));
    sqlite3_close(database);
}

void errand_hold_inquest(void)
{
    errand self;
    witness_files();
    require(errand_open(&self) && errand_short_turn(&self), "the work cannot go on: %s",
            self.message);
    judge_files();
    judge_stores(&self);
    errand_close(&self);
    judge_database();
}
