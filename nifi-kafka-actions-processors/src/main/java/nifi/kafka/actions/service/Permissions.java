package nifi.kafka.actions.service;

import java.util.List;
import java.util.Set;
import java.util.UUID;
import nifi.kafka.actions.session.DeadLetterTopics;
import nifi.kafka.actions.session.KafkaCluster;
import org.apache.kafka.clients.admin.DescribeConsumerGroupsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.MemberToRemove;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Asks the brokers what this user may do. No question changes anything, or needs an ACL beyond the one in question. */
final class Permissions {
    private final KafkaCluster cluster;

    Permissions(KafkaCluster cluster) {
        this.cluster = cluster;
    }

    /** Kafka does not tell a user who may not describe a topic whether it exists. */
    boolean isKnownToBeMissing(String topic) {
        try {
            cluster.await(cluster.admin().describeTopics(List.of(topic)).allTopicNames());
            return false;
        } catch (AuthorizationException hidden) {
            return false;
        } catch (UnknownTopicOrPartitionException missing) {
            return true;
        }
    }

    /** For a topic that does not exist, Kafka reveals only whether all is denied. */
    boolean deniesOnTopic(AclOperation operation, String topic) {
        try {
            return lacks(
                    operation,
                    cluster.await(cluster.admin()
                                    .describeTopics(
                                            List.of(topic),
                                            new DescribeTopicsOptions().includeAuthorizedOperations(true))
                                    .allTopicNames())
                            .values()
                            .iterator()
                            .next()
                            .authorizedOperations());
        } catch (AuthorizationException denied) {
            return true;
        } catch (UnknownTopicOrPartitionException missing) {
            return false;
        }
    }

    boolean deniesDescribingConfigs(String topic) {
        try {
            cluster.await(cluster.admin()
                    .describeConfigs(List.of(new ConfigResource(ConfigResource.Type.TOPIC, topic)))
                    .all());
            return false;
        } catch (AuthorizationException denied) {
            return true;
        } catch (UnknownTopicOrPartitionException missing) {
            return false;
        }
    }

    /** Throws if the cluster would refuse the topic for another reason, such as a policy. */
    boolean deniesCreating(String topic, String source) {
        try {
            new DeadLetterTopics(cluster).create(topic, source, true);
            return false;
        } catch (AuthorizationException denied) {
            return true;
        }
    }

    boolean deniesOnGroup(AclOperation operation, String group) {
        try {
            return lacks(
                    operation,
                    cluster.await(cluster.admin()
                                    .describeConsumerGroups(
                                            List.of(group),
                                            new DescribeConsumerGroupsOptions().includeAuthorizedOperations(true))
                                    .all())
                            .values()
                            .iterator()
                            .next()
                            .authorizedOperations());
        } catch (AuthorizationException denied) {
            return true;
        } catch (GroupIdNotFoundException unused) {
            return operation == AclOperation.READ && deniesReadingUnused(group);
        }
    }

    /** An unused group lists no operations. Leaving it needs Read, and a member that never was can leave harmlessly. */
    private boolean deniesReadingUnused(String group) {
        MemberToRemove nobody = new MemberToRemove("verify-" + UUID.randomUUID());
        try {
            cluster.await(cluster.admin()
                    .removeMembersFromConsumerGroup(group, new RemoveMembersFromConsumerGroupOptions(List.of(nobody)))
                    .memberResult(nobody));
            return false;
        } catch (AuthorizationException denied) {
            return true;
        } catch (UnknownMemberIdException | GroupIdNotFoundException allowed) {
            return false;
        }
    }

    /** A broker that does not list the operations denies none that we know of. */
    private static boolean lacks(AclOperation operation, @Nullable Set<AclOperation> allowed) {
        return allowed != null && !allowed.contains(operation);
    }
}
