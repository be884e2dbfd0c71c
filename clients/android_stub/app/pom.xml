<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.sidecue</groupId>
    <artifactId>sidecue-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>sidecue-app</artifactId>

  <dependencies>
    <dependency>
      <groupId>org.sidecue</groupId>
      <artifactId>sidecue-client</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <!-- The framework classes of Android 12, the oldest that the app supports. -->
      <groupId>org.robolectric</groupId>
      <artifactId>android-all</artifactId>
      <version>12-robolectric-7732740</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.jetbrains.kotlin</groupId>
      <artifactId>kotlin-test-junit5</artifactId>
      <version>${kotlin.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.jetbrains.kotlin</groupId>
        <artifactId>kotlin-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
