/*
 * Puts a program's pages where other processes can reach them, as pinning does for an adapter: their bytes are copied
 * into the fabric, and that part of the fabric is mapped in their place.
 *
 * This asks three things that libibverbs does not. No thread may write the pages while they are first pinned. They
 * must stay mapped until they are unpinned. A later range must lie inside an earlier one, or share no page with it.
 */
#pragma once

#include <stddef.h>

/* Returns the address of the same bytes in the fabric, or NULL and sets errno. "fd" is the fabric's. */
char *pin(int fd, void *address, size_t length);

/* Undoes one call of pin. The pages keep their contents. */
void unpin(int fd, void *address, size_t length);
