# Facts about Argo CD, Flux, Helmfile and Helm, from their source.

# Each of these options is honoured, or has no bearing on what is rendered. Any other leaves the CronJobs
# behind it unchecked.
options:
  argo-application: [source, sources, sourceHydrator, destination, project, syncPolicy, ignoreDifferences,
    info, revisionHistoryLimit]
  argo-source: [repoURL, path, targetRevision, chart, ref, name, tagPrefix, helm, kustomize, directory,
    plugin]
  argo-helm: [valueFiles, values, valuesObject, parameters, fileParameters, releaseName, namespace, version,
    kubeVersion, apiVersions, ignoreMissingValueFiles, passCredentials, skipCrds, skipTests,
    skipSchemaValidation]
  argo-kustomize: [namePrefix, nameSuffix, namespace, images, replicas, commonLabels, commonAnnotations,
    patches, components, ignoreMissingComponents, version, kubeVersion, apiVersions, forceCommonLabels,
    forceCommonAnnotations, commonAnnotationsEnvsubst, labelWithoutSelector, labelIncludeTemplates]
  argo-directory: [recurse, include, exclude, jsonnet, disableExtensionFilter]
  argo-application-set: [generators, template, templatePatch, goTemplate, goTemplateOptions,
    applyNestedSelectors, syncPolicy, strategy, preservedFields, ignoreApplicationDifferences]
  argo-generator: [list, git, matrix, merge]
  argo-list-generator: [elements, elementsYaml, template]
  argo-git-generator: [repoURL, revision, directories, files, pathParamPrefix, values, requeueAfterSeconds,
    template]
  argo-matrix-generator: [generators, template]
  argo-merge-generator: [generators, mergeKeys, template]
  flux-kustomization: [sourceRef, path, targetNamespace, namePrefix, nameSuffix, patches,
    patchesStrategicMerge, patchesJson6902, images, components, ignoreMissingComponents, commonMetadata,
    postBuild, buildMetadata, decryption, dependsOn, interval, retryInterval, timeout, kubeConfig,
    serviceAccountName, prune, deletionPolicy, force, wait, suspend, healthChecks, healthCheckExprs, ignore,
    validation]
  flux-post-build: [substitute, substituteFrom, substituteStrategy]
  flux-helm-release: [chart, chartRef, releaseName, targetNamespace, valuesFrom, values, commonMetadata,
    postRenderers, postRenderStrategy, install, upgrade, test, rollback, uninstall, interval, kubeConfig,
    suspend, storageNamespace, dependsOn, timeout, maxHistory, serviceAccountName, persistentClient,
    driftDetection, waitStrategy, healthCheckExprs]
  flux-helm-chart: [chart, version, sourceRef, valuesFile, valuesFiles, ignoreMissingValuesFiles, interval,
    reconcileStrategy, suspend, verify]
  flux-values-from: [kind, name, valuesKey, targetPath, optional, literal]
  flux-post-renderer: [kustomize]
  flux-post-renderer-kustomize: [patches, patchesStrategicMerge, patchesJson6902, images]
  helmfile: [values, environments, bases, helmDefaults, helmfiles, namespace, chart, repositories,
    commonLabels, releases, apiVersions, kubeVersion, templates, defaultInherit, helmBinary, kustomizeBinary,
    kubeContext, hooks, llm, missingFileHandler, missingFileHandlerConfig, lockFilePath, filepath]
  helmfile-release: [name, namespace, chart, directory, version, labels, installed, condition, values,
    secrets, set, setString, inherit, valuesTemplate, setTemplate, installedTemplate, conditionTemplate,
    apiVersions, kubeVersion, jsonPatches, strategicMergePatches, skipSchemaValidation, missingFileHandler,
    missingFileHandlerConfig, verify, keyring, enableDNS, devel, wait, waitRetries, waitForJobs, timeout,
    recreatePods, force, updateStrategy, atomic, needs, hooks, rollbackOnFailure, cleanupOnFail,
    forceConflicts, historyMax, createNamespace, reuseValues, unitTests, env, adopt, disableOpenAPIValidation,
    disableValidation, disableValidationOnInstall, description, kubeContext, plainHttp, insecureSkipTLSVerify,
    verifyTemplate, waitTemplate, forceGoGetter, skipDeps, skipRefresh, cascade, suppressDiff,
    suppressOutputLineRegex, disableAutoDetectedKubeVersionForDiff, deleteWait, deleteTimeout,
    syncReleaseLabels, takeOwnership, serverSide, trackMode, trackTimeout, trackLogs, trackFailedLogs,
    helmStuckGrace, trackKinds, skipKinds, trackResources, kubedogQPS, kubedogBurst, trackFailOnError,
    postRendererArgs, tillerNamespace, tillerless, forceNamespace]

# These do not make a source's `kustomize` block count by themselves.
argo-kustomize-switches: [forceCommonLabels, forceCommonAnnotations, commonAnnotationsEnvsubst,
  labelWithoutSelector, labelIncludeTemplates]
# These generators ask a cluster or a service.
argo-live-generators: [clusters, clusterDecisionResource, pullRequest, scmProvider, plugin]

# source-controller drops the second list as soon as the user gives any pattern.
flux-always-ignored: [".git/", ".gitignore", ".gitmodules", ".gitattributes"]
flux-ignored-by-default: ["*.jpg", "*.jpeg", "*.gif", "*.png", "*.wmv", "*.flv", "*.tar.gz", "*.zip",
  ".github/", ".circleci/", ".travis.yml", ".gitlab-ci.yml", appveyor.yml, ".drone.yml", cloudbuild.yaml,
  codeship-services.yml, codeship-steps.yml, ".goreleaser.yml", ".sops.yaml", ".flux.yaml"]
# By kind, the name of the object that says which Flux is installed.
flux-installers:
  Deployment: kustomize-controller
  FluxInstance: flux
  HelmRelease: flux-instance
  OCIRepository: flux-manifests

# A cluster and Argo CD tell a chart of each kind. `helm template` knows only the groups, so a chart that asks
# for the kind would fall back on a version that no cluster serves.
served-kinds: [batch/v1/CronJob, batch/v1/Job, policy/v1/PodDisruptionBudget, apps/v1/Deployment,
  networking.k8s.io/v1/NetworkPolicy, networking.k8s.io/v1/Ingress]
