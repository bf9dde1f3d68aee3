package replay

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Terragrunt runs Terraform in UNIT/.terragrunt-cache/HASH/HASH. Both hashes are of
// absolute paths, so they differ from run to run. The reference for one says where it
// is, and then what it was: file.terragrunt.DEPTH.UNIT.HASH.

const (
	cacheReference = "file.terragrunt."
	hashLength     = 27
)

var (
	cacheFolder = regexp.MustCompile(`^(.*)\.terragrunt-cache/((?:[\w-]{27}/){1,2})$`)
	mayBeHash   = regexp.MustCompile(`[\w-]{27}`)
)

// cacheFolders returns each such hash by the start of its reference: file.terragrunt.DEPTH.UNIT.
func (r *References) cacheFolders() map[string]string {
	found := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(r.world.List("home"))) {
		if m := cacheFolder.FindStringSubmatch(name); m != nil {
			hashes := strings.Split(strings.TrimSuffix(m[2], "/"), "/")
			place := cacheReference + strconv.Itoa(len(hashes)) + "." + notInName.ReplaceAllString(m[1], "_") + "."
			found[place] = hashes[len(hashes)-1]
		}
	}
	return found
}

// offerCacheFolders adds the references for the hashes that a text may hold.
func (r *References) offerCacheFolders(text string, refs map[string]string) {
	if mayBeHash.MatchString(text) {
		for place, hash := range r.cacheFolders() {
			// Units with one source share their second hash, and any of them will do.
			refs[hash] = max(refs[hash], place+hash)
		}
	}
}

// cacheFolderValue returns the hash that is now at a reference's place. If there is
// none, it returns the recorded one: Terragrunt ran where a replay does not follow,
// as in tmux, and its files are being written as they were recorded.
func (r *References) cacheFolderValue(name string) (string, bool) {
	cut := len(name) - hashLength
	if !strings.HasPrefix(name, cacheReference) || cut < len(cacheReference) {
		return "", false
	}
	if hash, ok := r.cacheFolders()[name[:cut]]; ok {
		return hash, true
	}
	return name[cut:], true
}
