/**
 * The little of SLF4J that DiSNI uses. The build points the copy of DiSNI in the engine's jar here, so that no
 * application gets SLF4J, and its warning about a missing provider, because of the engine.
 */
@NullMarked
package io.nettysmc.engine.disnilog;

import org.jspecify.annotations.NullMarked;
