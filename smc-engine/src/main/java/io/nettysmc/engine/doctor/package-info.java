/** The doctor, which uses the engine as a front end does, so that it needs no Netty. */
@NullMarked
package io.nettysmc.engine.doctor;

import org.jspecify.annotations.NullMarked;
