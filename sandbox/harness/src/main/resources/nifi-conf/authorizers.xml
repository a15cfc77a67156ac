<?xml version="1.0" encoding="UTF-8"?>
<authorizers>
    <userGroupProvider>
        <identifier>users</identifier>
        <class>org.apache.nifi.authorization.FileUserGroupProvider</class>
        <property name="Users File">./conf/users.xml</property>
        <property name="Initial User Identity 1">CN=admin</property>
        <property name="Initial User Identity 2">CN=operator</property>
        <property name="Initial User Identity 3">CN=colleague</property>
    </userGroupProvider>
    <accessPolicyProvider>
        <identifier>policies</identifier>
        <class>org.apache.nifi.authorization.FileAccessPolicyProvider</class>
        <property name="User Group Provider">users</property>
        <property name="Authorizations File">./conf/authorizations.xml</property>
        <property name="Initial Admin Identity">CN=admin</property>
    </accessPolicyProvider>
    <authorizer>
        <identifier>managed</identifier>
        <class>org.apache.nifi.authorization.StandardManagedAuthorizer</class>
        <property name="Access Policy Provider">policies</property>
    </authorizer>
</authorizers>
