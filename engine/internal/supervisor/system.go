package supervisor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// systemPaths are shown on every machine. They leave out /usr/src and the rest
// of /etc and /opt, where a grader's own files may be.
const systemPaths = `/bin /sbin /lib /lib32 /lib64 /usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec /usr/share
	/usr/local/bin /usr/local/lib /usr/local/libexec /usr/local/share /opt/az /nix/store /gnu/store
	/etc/alternatives /etc/ld.so.cache /etc/terminfo /etc/ssl/openssl.cnf`

// devices are in every sandbox's own /dev.
const devices = "/dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty /dev/stdin /dev/stdout /dev/stderr /dev/fd"

// maxLinks is how many symbolic links Linux follows in one path.
const maxLinks = 40

// System is the part of this machine that a sandbox shows: the usual system
// folders, and the programs on PATH that are not a user's own.
type System struct {
	// Path lists the folders on PATH that are shown, with their links resolved.
	Path []string
	// binds are the files and folders that are mounted read-only.
	binds []string
	// links maps each symbolic link that is made to its target.
	links map[string]string
	// home and cwd are the user's folders, or "" for one that is the root.
	home, cwd string
}

// Shows reports whether a sandbox shows one of this machine's paths.
func Shows(path string) bool { return FindSystem().Shows(path) }

// FindSystem looks at the machine and at PATH as they are now.
func FindSystem() *System {
	s := &System{links: map[string]string{}, home: userFolder(os.UserHomeDir), cwd: userFolder(os.Getwd)}
	for _, path := range strings.Fields(systemPaths) {
		if target, err := os.Readlink(path); err == nil && filepath.Dir(path) == "/" {
			s.links[path] = target
		} else {
			s.binds = append(s.binds, path)
		}
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		resolved, err := filepath.EvalSymlinks(dir)
		if err != nil || !filepath.IsAbs(dir) || !s.addPrograms(resolved) {
			continue
		}
		// Scripts may name the folder as PATH does: /run/current-system/sw/bin.
		if dir = filepath.Clean(dir); !s.isPrivate(dir) && !s.Shows(dir) && !s.isTaken(dir) {
			s.links[dir] = resolved
		}
		if !slices.Contains(s.Path, resolved) {
			s.Path = append(s.Path, resolved)
			s.addLinked(resolved)
		}
	}
	return s
}

func userFolder(find func() (string, error)) string {
	dir, _ := find()
	if dir, err := filepath.EvalSymlinks(dir); err == nil && filepath.IsAbs(dir) && dir != "/" {
		return dir
	}
	return ""
}

// isPrivate reports whether a folder of programs belongs to a user: it is in a
// home, or the home or the working folder is beside it.
func (s *System) isPrivate(bin string) bool {
	prefix := filepath.Dir(bin)
	return within(bin, "/home") || within(bin, "/root") || within(bin, s.home) || within(s.home, prefix) || within(s.cwd, prefix)
}

// isTaken reports whether a link at path would clash with what is already shown.
func (s *System) isTaken(path string) bool {
	overlaps := func(other string) bool { return within(path, other) || within(other, path) }
	for link := range s.links {
		if overlaps(link) {
			return true
		}
	}
	return slices.ContainsFunc(s.binds, overlaps)
}

// addPrograms shows a bin folder and what its programs need from beside it,
// unless it is private. It reports whether the folder is shown.
func (s *System) addPrograms(bin string) bool {
	if s.Shows(bin) {
		return true
	}
	if name := filepath.Base(bin); name != "bin" && name != "sbin" || s.isPrivate(bin) {
		return false
	}
	prefix := filepath.Dir(bin)
	wanted := []string{bin, prefix + "/lib", prefix + "/lib64", prefix + "/libexec", prefix + "/share/terminfo"}
	// A folder named share may hold anything, so only a program's own data is
	// shown: share/vim for vim, and share/git-core for git.
	data, _ := os.ReadDir(prefix + "/share")
	for _, entry := range data {
		program, _, _ := strings.Cut(entry.Name(), "-")
		if info, err := os.Stat(filepath.Join(bin, program)); err == nil && !info.IsDir() {
			wanted = append(wanted, prefix+"/share/"+entry.Name())
		}
	}
	for _, path := range wanted {
		if target, err := filepath.EvalSymlinks(path); err == nil && target != prefix && within(target, prefix) && !s.Shows(path) {
			s.binds = append(s.binds, path)
		}
	}
	return true
}

// addLinked shows the packages that a folder's programs link into, as GNU Stow
// arranges them. The distribution's own folders need no such search.
func (s *System) addLinked(bin string) {
	if slices.ContainsFunc([]string{"/bin", "/sbin", "/usr/bin", "/usr/sbin", "/nix/store", "/gnu/store"}, func(dir string) bool { return within(bin, dir) }) {
		return
	}
	entries, _ := os.ReadDir(bin)
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink == 0 {
			continue
		}
		if target, err := filepath.EvalSymlinks(filepath.Join(bin, entry.Name())); err == nil {
			s.addPrograms(filepath.Dir(target))
		}
	}
}

// Shows reports whether an absolute path leads to the same place in a sandbox
// as outside. The path need not exist.
func (s *System) Shows(path string) bool {
	if slices.ContainsFunc(strings.Fields(devices), func(device string) bool { return within(path, device) }) {
		return true
	}
	_, shown := s.follow(path)
	return shown && filepath.IsAbs(path)
}

// follow resolves a path as a sandbox would, where a link in a folder that is
// not shown does not exist. It returns where the path ends, and if that is shown.
func (s *System) follow(path string) (end string, shown bool) {
	end = "/"
	rest := strings.Split(path, "/")
	for followed := 0; len(rest) > 0; {
		dir := end
		end, rest = filepath.Join(dir, rest[0]), rest[1:]
		target := s.links[end]
		if s.isBound(filepath.Dir(end)) {
			target, _ = os.Readlink(end)
		}
		if target == "" {
			continue
		}
		if followed++; followed > maxLinks {
			return path, false
		}
		if end, rest = dir, append(strings.Split(target, "/"), rest...); filepath.IsAbs(target) {
			end = "/"
		}
	}
	return end, s.isBound(end)
}

func (s *System) isBound(path string) bool {
	return slices.ContainsFunc(s.binds, func(dir string) bool { return within(path, dir) })
}

// arguments tells bubblewrap to show the system, and some further paths.
func (s *System) arguments(further []string) []string {
	var args []string
	for _, path := range s.binds {
		args = append(args, "--ro-bind-try", path, path)
	}
	for link, target := range s.links {
		args = append(args, "--symlink", target, link)
	}
	for _, path := range further {
		if end, shown := s.follow(path); !shown {
			args = append(args, "--ro-bind-try", path, end)
		}
	}
	return args
}

// within reports whether path is dir or is below it. Nothing is within "".
func within(path, dir string) bool {
	return dir != "" && path != "" && strings.HasPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/")
}
