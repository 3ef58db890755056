<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.infergate.examples</groupId>
  <artifactId>example-functions</artifactId>
  <version>1.0</version>

  <properties>
    <infergate.version>0.1.0-SNAPSHOT</infergate.version>
    <maven.compiler.release>17</maven.compiler.release>
    <!-- Keeps parameters' names, for `infergate functions` and the engines' function names. -->
    <maven.compiler.parameters>true</maven.compiler.parameters>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.infergate</groupId>
      <artifactId>infergate-api</artifactId>
      <version>${infergate.version}</version>
    </dependency>
    <!-- Only EmbeddedServer needs these two. A jar for the functions folder does not. -->
    <dependency>
      <groupId>io.infergate</groupId>
      <artifactId>infergate-gateway</artifactId>
      <version>${infergate.version}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>2.0.20</version>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
