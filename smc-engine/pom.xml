<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.nettysmc</groupId>
    <artifactId>netty-transport-smc-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>smc-engine</artifactId>
  <description>The internals of netty-transport-smc. Not an API: it may change in any release.</description>

  <properties>
    <!-- The optimising compiler reorders most, so the rings are tested with it in every run. -->
    <test.shortRunArgs/>
  </properties>

  <dependencies>
    <dependency>
      <groupId>com.ibm.disni</groupId>
      <artifactId>disni</artifactId>
      <version>2.1</version>
      <!-- The jar holds a copy: see below. -->
      <optional>true</optional>
      <!-- It needs only slf4j-api, but would bring Log4j 1 and the libraries of its examples. -->
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <!-- For DiSNI in the tests of this module, which run before it is copied. -->
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer</artifactId>
      <version>0.30.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.nettysmc</groupId>
      <artifactId>smc-test-support</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <compilerArgs>
            <arg>-h</arg>
            <arg>${project.build.directory}/jni</arg>
            <!-- By default the JVM generates code for each concatenation when it first runs, which stalls a loop. -->
            <arg>-XDstringConcat=inline</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- Every other module waits for these tests, and the simulation takes as long as all the rest. -->
          <forkCount>2</forkCount>
        </configuration>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <!-- A fat jar loses the manifest, and the agent's class loader does not see it. -->
          <execution>
            <id>version</id>
            <phase>process-resources</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>sh</executable>
              <arguments>
                <argument>${maven.multiModuleProjectDirectory}/scripts/print-commit.sh</argument>
                <argument>${project.version} (%s)</argument>
              </arguments>
              <outputFile>${project.build.outputDirectory}/META-INF/netty-smc-version</outputFile>
            </configuration>
          </execution>
          <execution>
            <id>native-libraries</id>
            <phase>compile</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>sh</executable>
              <arguments>
                <argument>${project.basedir}/src/main/c/build.sh</argument>
                <argument>${java.home}</argument>
                <argument>${project.build.directory}/jni</argument>
                <argument>${project.build.outputDirectory}/META-INF/native</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <!-- Copies DiSNI into the jar, with its logging pointed at the engine's in place of SLF4J. -->
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.2</version>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <filters>
                <filter>
                  <artifact>com.ibm.disni:disni</artifact>
                  <excludes>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                  </excludes>
                </filter>
              </filters>
              <relocations>
                <relocation>
                  <pattern>com.ibm.disni</pattern>
                  <shadedPattern>io.nettysmc.shaded.disni</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.slf4j</pattern>
                  <shadedPattern>io.nettysmc.engine.disnilog</shadedPattern>
                </relocation>
              </relocations>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.moditect</groupId>
        <artifactId>moditect-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
