#pragma once

#include "formats/foreign/fates.h"

// The keys that both the reader of snapshots and the reader of manifests know. The fates are those of `deploy`.
namespace berth::kubernetes {

constexpr Fates kPodFates{
    .used =
        "activeDeadlineSeconds affinity containers dnsConfig hostAliases hostNetwork hostname initContainers nodeName "
        "nodeSelector preemptionPolicy priority priorityClassName restartPolicy securityContext "
        "terminationGracePeriodSeconds tolerations topologySpreadConstraints volumes",
    .ignored =
        "automountServiceAccountToken dnsPolicy enableServiceLinks imagePullSecrets os schedulerName serviceAccount "
        "serviceAccountName setHostnameAsFQDN subdomain",
    .unsupported =
        "ephemeralContainers hostIPC hostPID hostUsers hostnameOverride overhead readinessGates resourceClaims "
        "resources runtimeClassName schedulingGates shareProcessNamespace"};
constexpr Fates kContainerFates{
    .used =
        "args command env envFrom image imagePullPolicy livenessProbe name ports readinessProbe resources "
        "restartPolicy securityContext startupProbe volumeMounts workingDir",
    .ignored = "resizePolicy stdin stdinOnce terminationMessagePath terminationMessagePolicy tty",
    .unsupported = "lifecycle restartPolicyRules volumeDevices"};
constexpr Fates kControllerFates{
    "minReadySeconds progressDeadlineSeconds replicas selector strategy template updateStrategy volumeClaimTemplates",
    "persistentVolumeClaimRetentionPolicy podManagementPolicy revisionHistoryLimit serviceName", "ordinals paused"};

}  // namespace berth::kubernetes
