package systems;

/** Spring Boot's MVC, on Tomcat. */
final class TomcatEcho extends Spring {}
