/** What a front end can set, for one socket or for a group of loops. */
@NullMarked
package io.nettysmc.engine.settings;

import org.jspecify.annotations.NullMarked;
