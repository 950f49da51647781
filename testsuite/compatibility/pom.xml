<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.nettysmc</groupId>
    <artifactId>netty-transport-smc-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>smc-compatibility</artifactId>
  <description>Tests of the jars as users have them: in other projects, and on other Netty releases.</description>

  <properties>
    <skipTests>false</skipTests>
    <installed>${project.build.directory}/installed</installed>
    <installed.smc>${installed}/io/nettysmc</installed.smc>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.nettysmc</groupId>
      <artifactId>netty-transport-smc-integrations</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.nettysmc</groupId>
      <artifactId>netty-transport-smc-spring-boot-starter</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- Only so that its jar is built first. -->
    <dependency>
      <groupId>io.nettysmc</groupId>
      <artifactId>netty-transport-smc-agent</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.nettysmc</groupId>
      <artifactId>smc-test-support</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.ow2.asm</groupId>
      <artifactId>asm</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- The programs of the package app use Netty's epoll. -->
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-transport-native-epoll</artifactId>
      <classifier>linux-x86_64</classifier>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-transport-native-epoll</artifactId>
      <classifier>linux-aarch_64</classifier>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.projectreactor.tools</groupId>
      <artifactId>blockhound</artifactId>
      <version>1.0.18.RELEASE</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- Installs this build's artifacts under target, where the outside projects find them. -->
      <plugin>
        <artifactId>maven-invoker-plugin</artifactId>
        <version>3.10.1</version>
        <executions>
          <execution>
            <goals>
              <goal>install</goal>
            </goals>
            <configuration>
              <localRepositoryPath>${installed}</localRepositoryPath>
              <skipInstallation>${skipTests}</skipInstallation>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <!-- The tests need the jars, so they wait until those are packaged. -->
          <execution>
            <id>default-test</id>
            <phase>integration-test</phase>
            <configuration>
              <systemPropertyVariables>
                <smc.version>${project.version}</smc.version>
                <smc.installed>${installed.smc}</smc.installed>
                <smc.netty>${netty.version}</smc.netty>
                <smc.maven>${maven.home}</smc.maven>
                <smc.localRepository>${settings.localRepository}</smc.localRepository>
              </systemPropertyVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <configuration>
          <java>
            <includes>
              <include>src/**/*.java</include>
            </includes>
          </java>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
