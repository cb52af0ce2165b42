/* A scene whose one tool is a database tool. */
#ifndef TEST_API_DATABASE_RIG_H
#define TEST_API_DATABASE_RIG_H

#include "api/declared_calls.h"

#define WRITES ",'readOnly':false"

/* What the next tool connects to. */
static const char *connection;

/* `config` is further members, each after a comma, written as for json(). */
static inline void declare(scene *s, const char *query, const char *config)
{
    scene_set(s,
              "{'tools':[{'name':'run','executionType':'database',"
              "'executionConfig':{'connectionString':'%s','query':%s%s}%s}]}",
              connection, quoted_string(query), json(config, ""),
              strstr(connection, "secrets.") ? json(",'secretsRequired':['DB']") : "");
}

/* The model's own SQL. */
static inline const char *sql_ends(scene *s, const char *sql, bool succeeds)
{
    declare(s, "${sql}", "");
    return call_ends(s, json("{'sql':%s}", quoted_string(sql)), succeeds);
}

static inline void store_connection(scene *s, const char *value)
{
    assert_int_equal(seepient_credential_set(s->options, "tool/run/DB", value, NULL), SEEPIENT_OK);
}

#endif
