package manifest

import (
	"regexp"
	"slices"
	"strings"
)

// reader turns sources into identified documents.
type reader struct {
	expander  expander
	strict    bool
	documents []*document
	warnings  []Problem
	// sawList is true once the input has said something, even if only that a list is empty.
	sawList bool
	// refusal is the limit that the request as a whole has passed.
	refusal *Problem
}

func (r *reader) refuse(file string, line int, message string) {
	if r.refusal == nil {
		r.refusal = &Problem{File: file, Line: line, Message: message}
	}
}

func (r *reader) read(sources []Source) {
	chunks := r.split(sources)
	for i, source := range sources {
		for _, chunk := range chunks[i] {
			if r.refusal != nil {
				return
			}
			r.readChunk(source, chunk)
		}
	}
	if len(sources) > 0 && len(r.documents) == 0 && !r.sawList {
		r.refuse(sources[0].Name, 0, "the input holds no manifest; check the path, or the command that produced it")
	}
}

// split checks the limits that need no parsing, over all sources, before any time goes into one of them.
func (r *reader) split(sources []Source) [][]chunk {
	chunks := make([][]chunk, len(sources))
	size, count := 0, 0
	for i, source := range sources {
		if size += len(source.Data); size > maxInputBytes {
			r.refuse(source.Name, 0, tooMuchInput)
			break
		}
		text, failure := decodeText(source.Data)
		if failure != nil {
			r.unreadable(source, *failure)
		}
		if r.mayLeaveOut(source) && strings.TrimSpace(text) != "" && !manifestWord.MatchString(text) {
			r.leaveOut(source, 0)
			continue
		}
		chunks[i] = splitDocuments(text, maxDocuments-count)
		for _, chunk := range chunks[i] {
			count += max(1, chunk.countItems())
		}
		if count > maxDocuments {
			r.refuse(source.Name, chunks[i][len(chunks[i])-1].offset+1, tooManyDocuments)
			break
		}
	}
	return chunks
}

func (r *reader) unreadable(source Source, faults ...fault) {
	doc := &document{file: source.Name}
	for _, failure := range faults {
		doc.fail(failure.line, "", "%s", failure.message)
	}
	r.documents = append(r.documents, doc)
}

func (r *reader) readChunk(source Source, chunk chunk) {
	values, failure := chunk.parse()
	if failure != nil {
		r.unreadable(source, *failure)
	}
	for _, value := range values {
		root, faults := r.expander.expand(value, chunk.offset)
		switch {
		case r.expander.aliasBytes > maxAliasBytes:
			r.refuse(source.Name, faults[len(faults)-1].line, tooManyAliases)
			return
		case len(faults) > 0:
			r.unreadable(source, faults...)
		case r.mayLeaveOut(source) && !root.is(null) && !resemblesManifest(root):
			r.leaveOut(source, root.line)
		default:
			r.add(source, root)
		}
	}
}

// manifestWord is in every manifest, however broken. A file without one need not even parse.
var manifestWord = regexp.MustCompile(`(?i)\b(apiVersion|kind|spec)["']?\s*:|cnrm`)

func (r *reader) mayLeaveOut(source Source) bool { return source.inFolder && !r.strict }

func (r *reader) leaveOut(source Source, line int) {
	r.warnings = append(r.warnings, Problem{
		File: source.Name, Line: line, Message: "this is not a Kubernetes manifest, so it is left out",
	})
}

// resemblesManifest is generous, because a broken manifest must be reported and not passed over.
func resemblesManifest(root *node) bool {
	return slices.ContainsFunc(root.items, resemblesManifest) ||
		root.get("kind") != nil || root.get("spec") != nil || root.get("metadata", "name") != nil ||
		strings.Contains(root.textAt("apiVersion")+root.text, kccGroupSuffix)
}

func (r *reader) add(source Source, root *node) {
	items, isList := listItems(root)
	switch {
	case r.refusal != nil || root.is(null):
	case isList:
		r.sawList = true
		for _, item := range items {
			r.add(source, item)
		}
	case len(r.documents) >= maxDocuments:
		r.refuse(source.Name, root.line, tooManyDocuments)
	case root.size > maxDocumentBytes:
		r.unreadable(source, fault{root.line, tooLargeDocument})
	default:
		doc := &document{file: source.Name, root: root}
		doc.identify()
		if root.textAt("kind") == "List" {
			doc.failAt("items", "a List needs a list here; write items: and a - before each manifest")
		}
		r.documents = append(r.documents, doc)
	}
}

func listItems(root *node) ([]*node, bool) {
	if root.is(sequence) {
		return root.items, true
	}
	items := root.get("items")
	if items == nil || !strings.HasSuffix(root.textAt("kind"), "List") {
		return nil, false
	}
	return items.items, items.is(sequence) || items.is(null)
}
