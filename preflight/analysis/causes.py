"""What to say of each cause of a failure, where no rule knows anything more exact."""

from __future__ import annotations

from preflight.argocd.failures import Cause

_FROM_THE_TOP = "write it from the top of the repository"
_AS_THE_ERROR_SAYS = "correct what the error names"
_VALUES_SYNTAX = ("Helm cannot parse these values", "correct the YAML")
_TEMPLATE_FAILS = ("Helm cannot render this chart", "correct the template, or the values that it uses here")

ADVICE: dict[Cause, tuple[str, str]] = {
    Cause.NOT_YAML: ("This Application is not valid YAML, so it cannot be applied", "correct the YAML"),
    Cause.FIELD_REFUSED: ("The API server refuses this Application", _AS_THE_ERROR_SAYS),
    Cause.DESTINATION_TWICE: ("The destination has both a name and a server", "keep one of the two"),
    Cause.DESTINATION_MISSING: ("The destination names no cluster", "add  name: in-cluster  or a server"),
    Cause.SOURCE_INCOMPLETE: (
        "This source does not say what to render",
        "give it a repoURL, and a path (. for the top) or a chart",
    ),
    Cause.CHART_VERSION_MISSING: ("This chart has no version", "add  targetRevision  with the chart's version"),
    Cause.BRANCH_MISSING: ("The hydrator has no branch to write to", "name a branch in targetBranch"),
    Cause.REF_NAME: ("This ref is not a valid name", "use only letters, digits, _ and -, with no $"),
    Cause.REF_REPEATED: ("Two sources have the same ref", "rename one"),
    Cause.GENERATOR: ("The ApplicationSet controller generates nothing from this set", _AS_THE_ERROR_SAYS),
    Cause.REVISION_MISSING: ("Argo CD cannot find this revision", "correct the name or the version, or publish it"),
    Cause.OCI_URL: ("Argo CD cannot read this source", "write repoURL without oci://, and name the chart in chart"),
    Cause.CHART_IN_GIT: (
        "With chart, Argo CD takes repoURL for a chart repository, and this is a git repository",
        "write  path  with the chart's folder in place of  chart  and name a branch or a tag in targetRevision",
    ),
    Cause.CHART_VERSION_IS_BRANCH: (
        "For a chart, targetRevision must be a version or a range",
        'write the chart\'s version, or  "*"  for the newest',
    ),
    Cause.LINK_OUTSIDE: (
        "This link is absolute or leaves the repository, which fails every Application of the repository",
        "delete the link, or point it at a file of the repository by a relative path",
    ),
    Cause.PATH_ABSOLUTE: ("The path starts with a slash", f"{_FROM_THE_TOP}, with none"),
    Cause.PATH_OUTSIDE: ("The path leaves the repository", _FROM_THE_TOP),
    Cause.PATH_IS_FILE: (
        "The path names a file, and must name a folder",
        "name the folder, and the file in directory.include",
    ),
    Cause.PATH_MISSING: ("The repository has no such folder", "correct the path, or add the folder"),
    Cause.TWO_TOOLS: (
        "This source has options for two tools",
        "keep one of the helm, kustomize, directory and plugin blocks",
    ),
    Cause.OVERRIDE_FILE: (
        "Argo CD cannot apply this override file",
        "make it a map of a source's fields, each of its type",
    ),
    Cause.REF_REVISIONS: (
        "Sources that share a repository through $ref must use one revision of it",
        "give them the same targetRevision",
    ),
    Cause.REF_TO_CHART: ("A chart cannot be the target of a $ref", "put ref on a git source"),
    Cause.GLOB_CRASH: ("This pattern crashes the repo-server", "remove the empty {}"),
    Cause.TOO_LARGE: (
        "The files of this directory source pass Argo CD's limit of 10 MB",
        "exclude the large ones, or split the source",
    ),
    Cause.JSONNET_LIBRARY: ("This Jsonnet library is outside the repository", _FROM_THE_TOP),
    Cause.CHART_YAML_MISSING: (
        "The helm block makes this a Helm source, and the folder has no Chart.yaml",
        "point path at the chart, or remove the helm block",
    ),
    Cause.HELM_VERSION: ("helm.version names Helm's major version", "remove it, or write v3"),
    Cause.KUBE_VERSION: ("This is no Kubernetes version", "write it like 1.30.0"),
    Cause.LOCK_STALE: (
        "The chart's lock file does not match its dependencies",
        "run  helm dependency update  and commit the lock file",
    ),
    Cause.DEPENDENCY: ("Helm cannot get this dependency of the chart", "correct its repository or version"),
    Cause.DEPENDENCY_IGNORED: (
        "This line hides a dependency in charts/ from Helm, even after  helm dependency build",
        "remove this line",
    ),
    Cause.REPLICA_COUNT: ("This count of replicas is no whole number", "write a whole number"),
    Cause.PATCHES_NEED_KUSTOMIZATION: (
        "This Argo CD applies kustomize.patches only to a file named kustomization.yaml",
        "rename the kustomization to kustomization.yaml",
    ),
    Cause.RESOURCE_OUTSIDE: ("This path leaves the repository", "copy the files in, or name them by a git URL"),
    Cause.REMOTE_MISSING: ("Kustomize cannot fetch this", "correct the URL or the version"),
    Cause.REF_UNKNOWN: ("No source has this ref", "add a source with the ref, or correct the name"),
    Cause.VALUE_FILE_MISSING: ("Argo CD finds no such file", "correct the path, or add the file"),
    Cause.VALUE_FILE_OUTSIDE: (
        "This path leaves the repository or the chart",
        "bring a file of another repository in with a $ref source",
    ),
    Cause.VALUE_FILE_SCHEME: (
        "Argo CD takes only http and https URLs here",
        "allow the scheme in helm.valuesFileSchemes of argocd-cm",
    ),
    Cause.VALUE_FILE_IS_FOLDER: ("This is a folder, and Helm needs a file", "list each file"),
    Cause.VALUE_FILE_QUOTE: ("Helm cannot take a path with this quote or line break in it", "remove it"),
    Cause.VALUE_FILE_GLOB: ("This glob is not valid", "close each [ and {"),
    Cause.MANIFEST: ("Argo CD cannot decode this file", "correct the YAML, or leave it out with directory.exclude"),
    Cause.RELEASE_NAME: (
        "Helm refuses the release name, which is the Application's name unless releaseName is set",
        "set helm.releaseName to at most 53 lower-case letters, digits and dashes",
    ),
    Cause.PARAMETER_SYNTAX: ("Helm cannot parse this parameter", "move the value to helm.values"),
    Cause.VALUES_SYNTAX: _VALUES_SYNTAX,
    Cause.OWN_VALUE_FILE_SYNTAX: _VALUES_SYNTAX,
    Cause.VALUES_SCHEMA: ("The values do not fit the chart's values.schema.json", "set what the error names"),
    Cause.SCHEMA_SYNTAX: (
        "The chart's values.schema.json is not valid JSON",
        "correct the JSON, which allows no comments and no comma before } or ]",
    ),
    Cause.SCHEMA_INVALID: ("The chart's values.schema.json is no valid schema", _AS_THE_ERROR_SAYS),
    Cause.CHART_METADATA: ("Helm refuses the chart's Chart.yaml", _AS_THE_ERROR_SAYS),
    Cause.CHART_KUBE_VERSION: (
        "The chart does not accept the Kubernetes version",
        "if the cluster has another, give it with --kube-version",
    ),
    Cause.CHART_LINK: ("This link in the chart leads nowhere", "delete the link, or point it at a file"),
    Cause.CHART_IGNORED: ("This line hides Chart.yaml from Helm", "remove this line"),
    Cause.IGNORE_SYNTAX: (
        "Helm refuses a chart whose .helmignore has **",
        "leave ** out: a name with no slash matches at any depth, and a folder hides all that is in it",
    ),
    Cause.LIBRARY_CHART: ("A library chart cannot be deployed", "point path at a chart that uses it"),
    Cause.CHART_REFUSES: ("The chart refuses these values", "set what its message asks for"),
    Cause.TEMPLATE_SYNTAX: ("This template does not parse", _AS_THE_ERROR_SAYS),
    Cause.TEMPLATE_UNDEFINED: ("This includes a template that is not defined", "correct its name, or define it"),
    Cause.ARGUMENT_COUNT: ("This call has the wrong number of arguments", "give it as many as the error wants"),
    Cause.VALUE_UNSET: ("The template uses a value that is not set", "set it, or give it a default"),
    Cause.VALUE_NOT_A_STRING: ("The template needs a string, and gets another type", "quote the value"),
    Cause.TEMPLATE_FAILS: _TEMPLATE_FAILS,
    Cause.PRINTS_INVALID_YAML: (
        "With these values, the template prints invalid YAML",
        "correct the indentation, or pass a value that has : or # in it through  quote",
    ),
    Cause.HELM_FAILS: ("Helm cannot render this chart", _AS_THE_ERROR_SAYS),
    Cause.HELM_NOT_ENABLED: (
        "Kustomize loads a chart only with --enable-helm, which Argo CD is not given",
        "set  kustomize.buildOptions: --enable-helm  in argocd-cm; if it is set elsewhere, say so in kustomize-options",
    ),
    Cause.LOAD_RESTRICTED: (
        "Kustomize reads no file outside the kustomization's folder",
        "give that file's folder a kustomization.yaml and list the folder, or move the file here",
    ),
    Cause.RESOURCE_MISSING: (
        "The kustomization names a file or folder that does not exist",
        "correct the path, or add the file",
    ),
    Cause.RESOURCE_TWICE: ("The kustomization gets one object twice", "list it once, or make one a patch"),
    Cause.KUSTOMIZATION_MISSING: (
        "The folder has no kustomization",
        "add a kustomization.yaml that lists its manifests, or list its files",
    ),
    Cause.KUSTOMIZATION_TWICE: (
        "This folder has two kustomizations",
        "keep one of kustomization.yaml, kustomization.yml and Kustomization",
    ),
    Cause.KUSTOMIZATION_EMPTY: (
        "Kustomize refuses an empty kustomization",
        "list its manifests, or write  resources: []",
    ),
    Cause.KUSTOMIZATION_SYNTAX: ("Kustomize cannot read this kustomization", "correct the YAML"),
    Cause.KUSTOMIZATION_FIELD: ("A kustomization has no such field", "correct its name, or remove it"),
    Cause.KUSTOMIZATION_TYPE: ("A field of the kustomization has the wrong type", _AS_THE_ERROR_SAYS),
    Cause.KUSTOMIZATION_HEAD: ("Kustomize does not accept this apiVersion or kind", _AS_THE_ERROR_SAYS),
    Cause.RESOURCE_SYNTAX: ("Kustomize cannot read this as YAML", "correct the YAML"),
    Cause.RESOURCE_KEY_TWICE: ("A map has a key twice, which Kustomize refuses", "write the key once"),
    Cause.RESOURCE_INCOMPLETE: (
        "Kustomize takes this for a manifest, and it is none",
        "give it apiVersion, kind and metadata.name",
    ),
    Cause.BASE_CYCLE: ("This folder holds the kustomization that lists it", "move the base into a folder of its own"),
    Cause.BASE_IS_COMPONENT: ("This folder holds a Component", "list it under components"),
    Cause.BASE_IS_NO_COMPONENT: ("This folder holds no Component", "list it under resources"),
    Cause.PATCH_UNREADABLE: (
        "Kustomize cannot read this as a patch",
        "give it apiVersion, kind and metadata.name, even if it has a target",
    ),
    Cause.PATCH_WITHOUT_OBJECT: (
        "The build holds no object for this patch",
        "name an object of the build, or remove the patch",
    ),
    Cause.PATCH_OPERATION: ("This patch does not apply to its target", "correct the path, or add its parent first"),
    Cause.PATCH_NEEDS_TARGET: ("A JSON patch needs a target", "add a target with the object's kind and name"),
    Cause.PATCHES_WITH_TARGET: (
        "A file of several patches cannot have a target",
        "remove the target, or give each patch an entry",
    ),
    Cause.MERGE_WITHOUT_OBJECT: ("The build holds nothing to merge into or replace", "remove behavior, to create it"),
    Cause.MERGE_NEEDED: (
        "The build holds an object of this name already",
        "add  behavior: merge  or  behavior: replace",
    ),
    Cause.LITERAL_SYNTAX: ("A literal of this generator has no =", "write each as KEY=value"),
    Cause.LITERAL_TWICE: ("This generator is given one key twice", "give each key once"),
    Cause.REPLICAS_WITHOUT_OBJECT: (
        "The build holds no workload of this name",
        "name a Deployment, StatefulSet or ReplicaSet of the kustomization",
    ),
    Cause.REPLACEMENT_WITHOUT_OBJECT: (
        "The source of this replacement must be exactly one object",
        "correct its kind and name",
    ),
    Cause.REPLACEMENT_SOURCE_FIELD: ("The source of this replacement has no such field", "correct the path"),
    Cause.REPLACEMENT_TARGET_FIELD: (
        "A target of this replacement has no such field",
        "correct the path, or give the target  options: {create: true}",
    ),
    Cause.NAMESPACE_CONFLICT: (
        "This puts two objects of one kind and name in one namespace",
        "rename one, or set the namespaces in the bases",
    ),
    Cause.KUSTOMIZE_FAILS: ("Kustomize cannot build this source", _AS_THE_ERROR_SAYS),
    Cause.JSONNET_FAILS: ("Jsonnet cannot evaluate this file", _AS_THE_ERROR_SAYS),
    Cause.PLUGIN_INPUT: (
        "The plugin reads every YAML and JSON file below its path as manifests, and this is none",
        "correct the file, or move it out of the folder",
    ),
    Cause.PLUGIN_FAILS: (
        "The plugin's command fails",
        f"{_AS_THE_ERROR_SAYS}; preflight bisect finds the line in a file",
    ),
    Cause.METADATA_TYPE: ("metadata, labels and annotations must be maps", "write a map here, or leave the key out"),
    Cause.KIND_MISSING: ("The output has a document with no kind", "remove the stray text, or add apiVersion and kind"),
    Cause.LIST_ITEM: (
        "Argo CD takes an object with items for a list, and this item is no object",
        "make each item an object, or rename the key",
    ),
    Cause.UNDECODABLE: ("Argo CD cannot decode what the tool printed", "make each document an object with a kind"),
}
"""The message and the fix."""
