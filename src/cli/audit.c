/* seepient audit */
#include "command.h"
#include "output.h"

enum { PAGE_ROWS = 500 };

typedef void (*row_printer)(const seepient_value *row, bool is_first);

/* A page at a time, so that a trail of any length takes the same memory. */
static seepient_error *print_rows(const cli_call *call, row_printer print, size_t *count)
{
    int64_t after = 0;
    *count = 0;
    for (bool more = true; more && !ferror(stdout);) {
        seepient_value *rows;
        seepient_error *error;
        if (seepient_audit_list(call->options, call->operands[0], after, PAGE_ROWS, &rows, &error))
            return error;
        more = seepient_value_first(rows);
        FOR_EACH (row, rows) {
            print(row, (*count)++ == 0);
            after = integer_at(row, "sequence");
        }
        seepient_value_free(rows);
    }
    return NULL;
}

/* NULL for a damaged one, which must not hide the rows after it. */
static seepient_value *parse_record(const seepient_value *row)
{
    const char *text = string_at(row, "record");
    seepient_value *record;
    seepient_value_parse(text, text ? strlen(text) : 0, &record, NULL);
    return record;
}

static void print_table_row(const seepient_value *row, bool is_first)
{
    /* Fixed widths, since the later rows have not been read yet. */
    static const struct {
        const char *key, *heading;
        size_t width;
    } columns[] = {{"time", "TIME", 24},
                   {"run", "RUN", 28},
                   {"tool", "TOOL", 21},
                   {"operation", "OPERATION", 12},
                   {"state", "STATE", 10}};
    enum { COUNT = sizeof columns / sizeof *columns };
    if (is_first) {
        fputs("  ROW  ", stdout);
        for (size_t i = 0; i < COUNT; i++)
            put_cell(columns[i].heading, columns[i].width);
        puts("TARGETS");
    }
    seepient_value *record = parse_record(row);
    printf("%5lld  ", integer_at(row, "sequence"));
    for (size_t i = 0; i < COUNT; i++)
        put_cell(record ? string_at(record, columns[i].key) : "unreadable", columns[i].width);
    const seepient_value *targets = seepient_value_get(record, "targets");
    FOR_EACH (target, targets) {
        put_safe(stdout, seepient_value_string(target));
        fputs(seepient_value_next(target) ? ", " : "", stdout);
    }
    puts(seepient_value_first(targets) ? "" : "-");
    seepient_value_free(record);
}

static void print_whole_row(const seepient_value *row, bool is_first)
{
    seepient_value *record = parse_record(row);
    printf("%sRow %lld\n", is_first ? "" : "\n", integer_at(row, "sequence"));
    put_fields(record ? record : row);
    seepient_value_free(record);
}

static void print_array_item(const seepient_value *row, bool is_first)
{
    seepient_value *record = parse_record(row);
    printf("%s\n{\"sequence\":%lld,\"hash\":", is_first ? "[" : ",", integer_at(row, "sequence"));
    put_json(seepient_value_get(row, "hash"));
    fputs(",\"record\":", stdout);
    put_json(record ? record : seepient_value_get(row, "record"));
    putchar('}');
    seepient_value_free(record);
}

static void print_exported_row(const seepient_value *row, bool is_first)
{
    (void)is_first;
    put_json_line(row);
}

static seepient_error *list_with(cli_call *call, row_printer print)
{
    const char *run = call->operands[0];
    bool json = call->flags[FLAG_JSON];
    size_t count;
    seepient_error *error = print_rows(call, json ? print_array_item : print, &count);
    if (error)
        return error;
    if (run && !count)
        return error_format(SEEPIENT_NOT_FOUND,
                            "The audit trail has no run \"%s\". `seepient audit list` shows those "
                            "that called a tool.",
                            run);
    if (json)
        puts(count ? "\n]" : "[]");
    else if (!count)
        fputs("The audit trail is empty.\n", stderr);
    return NULL;
}

static seepient_error *list_rows(cli_call *call)
{
    return list_with(call, print_table_row);
}

static seepient_error *show_rows(cli_call *call)
{
    return list_with(call, print_whole_row);
}

static seepient_error *export_rows(cli_call *call)
{
    size_t count;
    return print_rows(call, print_exported_row, &count);
}

static seepient_error *verify_chain(cli_call *call)
{
    seepient_value *report;
    seepient_error *error;
    seepient_audit_verify(call->options, call->flags[FLAG_HEAD], &report, &error);
    if (report)
        put_json_line(report);
    seepient_value_free(report);
    return error;
}

const cli_command audit_list_command = {
    .name = "audit list",
    .operands = "[RUN]",
    .flags = TAKES(JSON),
    .summary = "List what tools did and were denied, oldest first",
    .run = list_rows,
};

const cli_command audit_show_command = {
    .name = "audit show",
    .operands = "RUN",
    .flags = TAKES(JSON),
    .summary = "Show one run's audit rows in full",
    .run = show_rows,
};

const cli_command audit_verify_command = {
    .name = "audit verify",
    .flags = TAKES(HEAD) | TAKES(JSON),
    .summary = "Check that no audit row was edited, removed or moved",
    .details = "It always prints a JSON report, and exits with 1 if the trail is broken. Keep the\n"
               "report's head elsewhere: only with it can a later check find a cut-off tail.",
    .run = verify_chain,
};

const cli_command audit_export_command = {
    .name = "audit export",
    .summary = "Print the audit trail as JSON Lines",
    .details = "Each record is a string with the very text that was hashed.",
    .run = export_rows,
};
