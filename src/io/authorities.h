/* Finds the system's certificate authorities for a curl that was built on another distribution, as
 * the one in a wheel or a bundled build may have been. */
#ifndef SP_IO_AUTHORITIES_H
#define SP_IO_AUTHORITIES_H

/* The system's PEM file, or NULL if curl's own default is there or no other is. It looks once. */
const char *sp_authorities_elsewhere(void);

#endif
