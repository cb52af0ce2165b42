/* Threads that have no owner left to join them. Their code must not be unloaded beneath them, which
 * rules out detaching: each is joined by the next to end, and the last by sp_strays_join(). */
#ifndef SP_OS_STRAYS_H
#define SP_OS_STRAYS_H

/* Counts one more. Any thread may say so, before the stray ends. */
void sp_stray_begin(void);

/* The last thing that a stray does. */
void sp_stray_end(void);

/* Waits until all are gone. */
void sp_strays_join(void);

/* For a process that is exiting, and waits for none. */
void sp_strays_detach(void);

/* For the child of a fork, which has none. */
void sp_strays_forget(void);

#endif
