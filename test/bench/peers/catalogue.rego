# What invalid-template and missing-template check of a catalogue. It has no counterpart of the schemas.
package main

documents contains doc if doc := input[_].contents

names := {doc.metadata.name | some doc in documents; doc.kind == "ModuleTemplate"}

deny contains message if {
	some doc in documents
	doc.kind == "ModuleTemplate"
	doc.metadata.name != sprintf("%s-%s", [doc.spec.moduleName, doc.spec.version])
	message := sprintf("invalid-template: %s is misnamed", [doc.metadata.name])
}

deny contains message if {
	some doc in documents
	some resource in doc.spec.resources
	resource.name == "rawManifest"
	not startswith(resource.link, "https://")
	message := sprintf("invalid-template: %s has an unusable link", [doc.metadata.name])
}

warn contains message if {
	some doc in documents
	doc.kind == "ModuleReleaseMeta"
	some channel in doc.spec.channels
	name := sprintf("%s-%s", [doc.spec.moduleName, channel.version])
	not name in names
	message := sprintf("missing-template: there is no %s", [name])
}
