<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.nettysmc</groupId>
    <artifactId>netty-transport-smc-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>netty-transport-smc</artifactId>
  <description>The Netty transport: channels, IoHandler and options.</description>

  <properties>
    <module.name>io.nettysmc.channel</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.nettysmc</groupId>
      <artifactId>smc-engine</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-core</artifactId>
      <optional>true</optional>
    </dependency>
  </dependencies>
</project>
