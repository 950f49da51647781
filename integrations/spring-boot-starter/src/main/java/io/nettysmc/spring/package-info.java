/** The Spring Boot starter. */
@NullMarked
package io.nettysmc.spring;

import org.jspecify.annotations.NullMarked;
