/* What the recipes share. docs/recipes.md lists them. */
#ifndef RECIPE_H
#define RECIPE_H

#include <seepient/seepient.h>
#include <stdio.h>
#include <string.h>

/* Prints a model's or a tool's words, so that they cannot steer the terminal. */
static inline void show(FILE *stream, const char *text, const char *ending)
{
    char *safe = seepient_string_to_display(text, strlen(text));
    fprintf(stream, "%s%s", safe ? safe : "", ending);
    fflush(stream);
    seepient_string_free(safe);
}

/* Prints the error, if there is one, and frees it. Gives an exit status. */
static inline int report(seepient_error *error)
{
    if (!error)
        return 0;
    show(stderr, seepient_error_message(error), "\n");
    seepient_error_free(error);
    return 1;
}

/* Prints the answer or the error. Gives an exit status. */
static inline int ask(const char *prompt, const seepient_options *options)
{
    seepient_result *result;
    seepient_error *error;
    if (seepient_ask(prompt, options, &result, &error) == SEEPIENT_OK)
        show(stdout, seepient_result_text(result), "\n");
    seepient_result_free(result);
    return report(error);
}

#endif
