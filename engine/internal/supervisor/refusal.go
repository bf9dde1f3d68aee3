package supervisor

import (
	"io/fs"
	"strings"
)

// whyRefused names the likely cause of bubblewrap's failure, and the remedy.
// said is what bubblewrap printed, and machine is the root of the file system.
func whyRefused(said string, machine fs.FS) string {
	read := func(path string) string {
		data, _ := fs.ReadFile(machine, path)
		return strings.TrimSpace(string(data))
	}
	exists := func(path string) bool {
		_, err := fs.Stat(machine, path)
		return err == nil
	}
	const (
		apparmor = "sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0"
		noDocker = "use a virtual machine, or a privileged container (docker run --privileged) on one"
	)
	container := exists(".dockerenv") || exists("run/.containerenv") || exists("run/systemd/container") ||
		strings.Contains(read("proc/1/cgroup"), "kubepods") || exists("var/run/secrets/kubernetes.io")
	restricted := read("proc/sys/kernel/apparmor_restrict_unprivileged_userns") == "1"
	switch {
	case strings.Contains(said, "Unknown option"):
		return "this bubblewrap is too old; install 0.8 or later"
	case strings.Contains(said, "setuid"):
		return "this bubblewrap is setuid, which rules out options that labs needs; install one that is not"
	case read("proc/sys/user/max_user_namespaces") == "0":
		return "user namespaces are turned off; turn them on with: sudo sysctl -w user.max_user_namespaces=15000"
	case read("proc/sys/kernel/unprivileged_userns_clone") == "0":
		return "only root may make user namespaces; allow others with: sudo sysctl -w kernel.unprivileged_userns_clone=1"
	case restricted && container:
		return "this is a container, and its host's AppArmor restricts user namespaces; " + noDocker + ", and on the host run: " + apparmor
	case restricted:
		return "AppArmor restricts user namespaces, as it does from Ubuntu 24.04; allow them with: " + apparmor
	case container:
		return "this is a container, and most forbid the user namespaces and mounts that bubblewrap needs; " + noDocker +
			". An Ubuntu host also needs: " + apparmor
	}
	return "it needs bubblewrap 0.8 or later, and user namespaces. In a container, " + noDocker + ". On Ubuntu, allow them with: " + apparmor
}
