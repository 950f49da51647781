/** A program that tells which fabrics work on this host, and how to cure those that do not. */
@NullMarked
package io.nettysmc.doctor;

import org.jspecify.annotations.NullMarked;
