/* A step is a function of the host's or the plug-in's, which the host's arguments name. */
#ifndef TEST_GUEST_STEPS_H
#define TEST_GUEST_STEPS_H

#include <stdio.h>
#include <stdlib.h>

#define STEP(name)                                                                                 \
    void name(void);                                                                               \
    void name(void)

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : (fprintf(stderr, "%s: not %s\n", __func__, #condition), _Exit(1)))

#endif
