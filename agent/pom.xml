<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.nettysmc</groupId>
    <artifactId>netty-transport-smc-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>netty-transport-smc-agent</artifactId>
  <description>A Java agent that puts an unmodified Netty program on SMC.</description>

  <properties>
    <!-- The jar's root has one class. All the rest lies in a folder that only the agent's own class loader reads. -->
    <jar.root>${project.build.directory}/jar</jar.root>
  </properties>

  <dependencies>
    <!-- These two are provided, since the jar holds a copy. -->
    <dependency>
      <groupId>io.nettysmc</groupId>
      <artifactId>smc-engine</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.ow2.asm</groupId>
      <artifactId>asm</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.ow2.asm</groupId>
      <artifactId>asm-tree</artifactId>
      <version>${asm.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-transport-classes-epoll</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>${project.artifactId}</finalName>
    <outputDirectory>${jar.root}/smc-agent</outputDirectory>
    <plugins>
      <plugin>
        <artifactId>maven-clean-plugin</artifactId>
        <executions>
          <!-- An earlier build's copy of the engine would hide the present one from the compiler. -->
          <execution>
            <id>unpacked-engine</id>
            <goals>
              <goal>clean</goal>
            </goals>
            <phase>initialize</phase>
            <configuration>
              <excludeDefaultDirectories>true</excludeDefaultDirectories>
              <filesets>
                <fileset>
                  <directory>${jar.root}/smc-agent/io/nettysmc/engine</directory>
                </fileset>
              </filesets>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-compile</id>
            <configuration>
              <!-- By default the JVM generates code for each concatenation when it first runs, which delays the start. -->
              <compilerArgument>-XDstringConcat=inline</compilerArgument>
            </configuration>
          </execution>
          <!-- Any JVM must be able to load this far, so that an old one can be told that it is too old. -->
          <execution>
            <id>premain</id>
            <goals>
              <goal>compile</goal>
            </goals>
            <configuration>
              <release>8</release>
              <compileSourceRoots>${project.basedir}/src/main/premain</compileSourceRoots>
              <outputDirectory>${jar.root}</outputDirectory>
              <useIncrementalCompilation>false</useIncrementalCompilation>
              <compilerArgument>-Xlint:-options</compilerArgument>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- What the agent opens for itself when a JVM starts it. -->
          <argLine>${test.jvmArgs} --add-opens java.base/java.nio.channels.spi=ALL-UNNAMED
            --add-opens java.base/java.io=ALL-UNNAMED --add-opens java.base/sun.net=ALL-UNNAMED
            --add-opens java.base/sun.nio.ch=ALL-UNNAMED --add-opens java.base/jdk.internal.access=ALL-UNNAMED</argLine>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>unpack-dependencies</goal>
            </goals>
            <phase>prepare-package</phase>
            <configuration>
              <includeArtifactIds>smc-engine,asm</includeArtifactIds>
              <!-- Otherwise the scope of another goal on the command line would apply, and leave both out. -->
              <includeScope>provided</includeScope>
              <excludes>**/module-info.class,META-INF/MANIFEST.MF,META-INF/maven/**</excludes>
              <outputDirectory>${jar.root}/smc-agent</outputDirectory>
              <overWriteReleases>true</overWriteReleases>
              <overWriteSnapshots>true</overWriteSnapshots>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <classesDirectory>${jar.root}</classesDirectory>
          <archive>
            <manifestEntries>
              <Main-Class>io.nettysmc.agent.Premain</Main-Class>
              <Enable-Native-Access>ALL-UNNAMED</Enable-Native-Access>
              <Add-Exports>java.base/sun.nio.ch</Add-Exports>
              <Premain-Class>io.nettysmc.agent.Premain</Premain-Class>
              <Can-Retransform-Classes>true</Can-Retransform-Classes>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>release</id>
      <build>
        <plugins>
          <!-- Once the compiler is done, Premain joins the other sources, for the source and Javadoc jars. -->
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>build-helper-maven-plugin</artifactId>
            <version>3.6.1</version>
            <executions>
              <execution>
                <phase>prepare-package</phase>
                <goals>
                  <goal>add-source</goal>
                </goals>
                <configuration>
                  <sources>src/main/premain</sources>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <!-- ASM's licence must go with its classes. Its jar has no copy, but its sources have one in this page. -->
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
            <executions>
              <execution>
                <id>asm-licence</id>
                <goals>
                  <goal>unpack</goal>
                </goals>
                <phase>prepare-package</phase>
                <configuration>
                  <artifactItems>
                    <artifactItem>
                      <groupId>org.ow2.asm</groupId>
                      <artifactId>asm</artifactId>
                      <version>${asm.version}</version>
                      <classifier>sources</classifier>
                      <includes>org/objectweb/asm/signature/package.html</includes>
                      <outputDirectory>${jar.root}/smc-agent/META-INF</outputDirectory>
                      <fileMappers>
                        <fileMapper implementation="org.codehaus.plexus.components.io.filemappers.MergeFileMapper">
                          <targetName>LICENSE-asm.txt</targetName>
                        </fileMapper>
                      </fileMappers>
                    </artifactItem>
                  </artifactItems>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-javadoc-plugin</artifactId>
            <configuration>
              <sourceFileIncludes>**/Premain.java</sourceFileIncludes>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
