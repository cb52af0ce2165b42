#include "base/diff.h"

#include "base/hash.h"

enum {
    CONTEXT = 3,
    MAX_EDITS = 256,       /* that one search looks ahead */
    MAX_SHORTFALLS = 2000, /* searches that may stop short of their end, for one diff */
};

typedef struct {
    const char **starts; /* one for each line, and then the end */
    bool *changed;
    size_t count;
} lines;

/* A line number in the old file and one in the new. */
typedef struct {
    size_t a, b;
} point;

typedef struct {
    lines a, b;       /* the old file and the new */
    ptrdiff_t *reach; /* for each count of edits and each diagonal, the furthest old line, or -1 */
    size_t shortfalls;
} differ;

/* A line in the search for those that each file has just once. */
typedef struct {
    uint64_t fingerprint;
    size_t index; /* among the old lines, and then the new */
} occurrence;

static const char *next_line(const char *at, const char *end)
{
    const char *feed = memchr(at, '\n', (size_t)(end - at));
    return feed ? feed + 1 : end;
}

static bool split(sp_text text, lines *file)
{
    const char *start = text.length ? text.data : "";
    const char *end = start + text.length;
    for (const char *at = start; at < end; at = next_line(at, end))
        file->count++;
    file->starts = calloc(file->count + 1, sizeof *file->starts);
    file->changed = calloc(file->count + 1, sizeof *file->changed);
    if (!file->starts || !file->changed)
        return false;
    file->starts[0] = start;
    for (size_t i = 0; i < file->count; i++)
        file->starts[i + 1] = next_line(file->starts[i], end);
    return true;
}

static sp_text line(const lines *file, size_t index)
{
    return (sp_text){file->starts[index], (size_t)(file->starts[index + 1] - file->starts[index])};
}

static point skip_equal(const differ *diff, point at, point end)
{
    while (at.a < end.a && at.b < end.b &&
           sp_text_equal(line(&diff->a, at.a), line(&diff->b, at.b)))
        at = (point){at.a + 1, at.b + 1};
    return at;
}

static ptrdiff_t *reach_row(const differ *diff, size_t edits)
{
    return diff->reach + edits * (edits + 1) / 2;
}

/* The best place to be just after the last of `edits`, of which `removals` remove a line. */
static bool last_edit(const differ *diff, size_t edits, size_t removals, point end, point *at,
                      bool *removes)
{
    const ptrdiff_t *row = reach_row(diff, edits - 1);
    size_t lead = edits - 2 * removals; /* of new over old; it wraps if negative */
    ptrdiff_t added = removals < edits ? row[removals] : -1;
    ptrdiff_t removed = removals && row[removals - 1] >= 0 ? row[removals - 1] + 1 : -1;
    lead += at->b - at->a;
    if (added >= 0 && (size_t)added + lead > end.b)
        added = -1;
    if (removed > (ptrdiff_t)end.a)
        removed = -1;
    *removes = removed > added;
    ptrdiff_t old = SP_MAX(removed, added);
    *at = (point){(size_t)old, (size_t)old + lead};
    return old >= 0;
}

static void mark_path(differ *diff, size_t edits, size_t removals, point start, point end)
{
    for (; edits; edits--) {
        point at = start;
        bool removes;
        last_edit(diff, edits, removals, end, &at, &removes);
        if (removes)
            diff->a.changed[at.a - 1] = true;
        else
            diff->b.changed[at.b - 1] = true;
        removals -= removes;
    }
}

/* Myers's search. If the end is too far, it goes as far as it can or, unless `partly`, nowhere. */
static point search(differ *diff, point start, point end, bool partly)
{
    point best = skip_equal(diff, start, end);
    size_t best_edits = 0;
    size_t best_removals = 0;
    diff->reach[0] = (ptrdiff_t)best.a;
    size_t goal = end.a + end.b;
    for (size_t edits = 1; edits <= MAX_EDITS && best.a + best.b < goal; edits++) {
        for (size_t removals = 0; removals <= edits; removals++) {
            point at = start;
            bool removes;
            reach_row(diff, edits)[removals] = -1;
            if (!last_edit(diff, edits, removals, end, &at, &removes))
                continue;
            at = skip_equal(diff, at, end);
            reach_row(diff, edits)[removals] = (ptrdiff_t)at.a;
            if (at.a + at.b > best.a + best.b) {
                best = at;
                best_edits = edits;
                best_removals = removals;
            }
        }
    }
    bool arrived = best.a + best.b == goal;
    diff->shortfalls += !arrived;
    if (!arrived && !partly)
        return start;
    mark_path(diff, best_edits, best_removals, start, end);
    return best;
}

static void compare_range(differ *diff, point at, point end)
{
    while (at.a < end.a && at.b < end.b && diff->shortfalls < MAX_SHORTFALLS)
        at = search(diff, at, end, true);
    memset(diff->a.changed + at.a, true, end.a - at.a);
    memset(diff->b.changed + at.b, true, end.b - at.b);
}

static int compare_occurrences(const void *left, const void *right)
{
    const occurrence *a = left;
    const occurrence *b = right;
    if (a->fingerprint != b->fingerprint)
        return a->fingerprint < b->fingerprint ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

/* For each old line that both files have just once, its place in the new, counted from 1. Lines
 * that share a fingerprint by chance only cost a twin. */
static size_t *find_twins(const differ *diff)
{
    size_t old = diff->a.count, count = old + diff->b.count;
    occurrence *all = calloc(count + 1, sizeof *all);
    size_t *twins = all ? calloc(old + 1, sizeof *twins) : NULL;
    for (size_t i = 0; twins && i < count; i++) {
        sp_text text = i < old ? line(&diff->a, i) : line(&diff->b, i - old);
        all[i] = (occurrence){sp_fingerprint(0, text), i};
    }
    if (twins)
        qsort(all, count, sizeof *all, compare_occurrences);
    for (size_t first = 0, end = 0; twins && first < count; first = end) {
        while (end < count && all[first].fingerprint == all[end].fingerprint)
            end++;
        size_t a = all[first].index, b = all[end - 1].index;
        if (end - first == 2 && a < old && b >= old &&
            sp_text_equal(line(&diff->a, a), line(&diff->b, b - old)))
            twins[a] = b - old + 1;
    }
    free(all);
    return twins;
}

/* Links the longest chain of twins that is in the same order in both files. `before` gets each
 * one's predecessor, and the last is returned, all counted from 1. */
static size_t chain_twins(const size_t *twins, size_t count, size_t *before, size_t *tails)
{
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        if (!twins[i])
            continue;
        size_t low = 0;
        for (size_t high = length; low < high;) {
            size_t middle = (low + high) / 2;
            if (twins[tails[middle + 1] - 1] < twins[i])
                low = middle + 1;
            else
                high = middle;
        }
        before[i] = tails[low];
        tails[low + 1] = i + 1;
        length = SP_MAX(length, low + 1);
    }
    return tails[length];
}

/* A search that looks only so far ahead would lose its way in a long insertion, so lines that are
 * unique pin the files together first. */
static bool compare_between_twins(differ *diff)
{
    point end = {diff->a.count, diff->b.count};
    size_t *twins = find_twins(diff);
    size_t *links = twins ? calloc(2 * end.a + 1, sizeof *links) : NULL;
    bool enough_memory = links;
    if (links) {
        for (size_t i = chain_twins(twins, end.a, links, links + end.a); i; i = links[i - 1]) {
            compare_range(diff, (point){i, twins[i - 1]}, end);
            end = (point){i - 1, twins[i - 1] - 1};
        }
        compare_range(diff, (point){0, 0}, end);
    }
    free(twins);
    free(links);
    return enough_memory;
}

static bool compare(differ *diff)
{
    point end = {diff->a.count, diff->b.count};
    size_t rows = SP_MIN(end.a + end.b, MAX_EDITS) + 1;
    diff->reach = calloc(rows * (rows + 1) / 2, sizeof *diff->reach);
    if (!diff->reach)
        return false;
    point reached = search(diff, (point){0, 0}, end, false);
    return (reached.a == end.a && reached.b == end.b) || compare_between_twins(diff);
}

static point skip_unchanged(const differ *diff, point at)
{
    while (at.a < diff->a.count && !diff->a.changed[at.a] && !diff->b.changed[at.b])
        at = (point){at.a + 1, at.b + 1};
    return at;
}

static point skip_changed(const differ *diff, point at)
{
    while (diff->a.changed[at.a])
        at.a++;
    while (diff->b.changed[at.b])
        at.b++;
    return at;
}

static bool is_change(const differ *diff, point at)
{
    return diff->a.changed[at.a] || diff->b.changed[at.b];
}

static void write_lines(sp_buf *out, char sign, const lines *file, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++) {
        sp_text text = line(file, i);
        sp_buf_add_char(out, sign);
        sp_buf_add_text(out, text);
        if (text.data[text.length - 1] != '\n')
            sp_buf_add(out, "\n\\ No newline at end of file\n");
    }
}

static void write_range(sp_buf *out, char sign, size_t from, size_t to)
{
    sp_buf_format(out, " %c%zu", sign, from + (to > from));
    if (to - from != 1)
        sp_buf_format(out, ",%zu", to - from);
}

/* Writes the hunk that starts with this change, and returns where the next one does. */
static point write_hunk(sp_buf *out, const differ *diff, point first)
{
    point last;
    point next = first;
    do {
        last = skip_changed(diff, next);
        next = skip_unchanged(diff, last);
    } while (is_change(diff, next) && next.a - last.a <= 2 * (size_t)CONTEXT);

    size_t above = SP_MIN(first.a, CONTEXT);
    size_t below = SP_MIN(next.a - last.a, CONTEXT);
    sp_buf_add(out, "@@");
    write_range(out, '-', first.a - above, last.a + below);
    write_range(out, '+', first.b - above, last.b + below);
    sp_buf_add(out, " @@\n");
    write_lines(out, ' ', &diff->a, first.a - above, first.a);
    for (point at = first; at.a < last.a || at.b < last.b;) {
        point after = skip_changed(diff, at);
        write_lines(out, '-', &diff->a, at.a, after.a);
        write_lines(out, '+', &diff->b, at.b, after.b);
        at = skip_unchanged(diff, after);
        write_lines(out, ' ', &diff->a, after.a, SP_MIN(at.a, last.a + below));
    }
    return next;
}

static bool is_binary(sp_text text)
{
    return text.length && memchr(text.data, '\0', text.length);
}

void sp_diff(sp_buf *out, const char *old_name, sp_text before, const char *new_name, sp_text after)
{
    if (old_name && new_name && sp_text_equal(before, after))
        return;
    old_name = old_name ? old_name : "/dev/null";
    new_name = new_name ? new_name : "/dev/null";
    if (is_binary(before) || is_binary(after)) {
        sp_buf_format(out, "Binary files %s and %s differ\n", old_name, new_name);
        return;
    }

    differ diff = {0};
    if (split(before, &diff.a) && split(after, &diff.b) && compare(&diff)) {
        sp_buf_format(out, "--- %s\n+++ %s\n", old_name, new_name);
        for (point at = skip_unchanged(&diff, (point){0, 0}); is_change(&diff, at);)
            at = write_hunk(out, &diff, at);
    } else {
        out->failed = true;
    }
    free(diff.a.starts);
    free(diff.a.changed);
    free(diff.b.starts);
    free(diff.b.changed);
    free(diff.reach);
}
