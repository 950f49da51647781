/**
 * The programs that the tests start in other JVMs. They use only the public API, as an application does, and report
 * in lines of {@code name=value}. The package is outside {@code io.netty*}, so that relocation leaves it in place.
 */
package app;
