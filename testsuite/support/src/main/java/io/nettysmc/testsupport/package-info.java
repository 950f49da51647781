/** What the tests of several modules share, and the check for leaked buffers that each of them gets. */
@NullMarked
package io.nettysmc.testsupport;

import org.jspecify.annotations.NullMarked;
