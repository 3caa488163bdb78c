<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="benchlock gate" tests="1" failures="0" errors="0" time="0.000">
  <testsuite name="test-run.calls" tests="1" failures="0" errors="0" time="0.000" skipped="0">
    <properties>
      <property name="manifest_digest" value="sha256:547ea386fa849c27e717f48349c3d19b16f42671d73ac68250f806b61a61e912"/>
      <property name="policy_digest" value="sha256:12063ebb821bf5919f68bf1e9476db4be1b59a7bed67522ceecea6b3a087ce33"/>
      <property name="left_out_confident_bases" value="50"/>
      <property name="left_out_truth_variants" value="0"/>
      <property name="unscorable_truth_variants" value="0"/>
    </properties>
    <testcase classname="test-run.calls" name="SNV recall: at least 0.6" time="0.000"/>
  </testsuite>
</testsuites>
