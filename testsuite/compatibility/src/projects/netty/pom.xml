<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>com.example</groupId>
  <artifactId>@name@</artifactId>
  <version>1</version>

  <dependencies>
    <dependency>
      <groupId>io.nettysmc</groupId>
      <artifactId>netty-transport-smc</artifactId>
      <version>@smc.version@</version>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>@artifact@</artifactId>
      <version>@version@</version>
      <classifier>@classifier@</classifier>
    </dependency>
  </dependencies>
</project>
