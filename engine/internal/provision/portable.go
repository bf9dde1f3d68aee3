package provision

import (
	"bytes"
	"debug/elf"
	"debug/macho"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// checkPortable returns an error if the file would not be a working copy of the product on
// another machine of the platform. It does not run the file.
func (p product) checkPortable(path string, target platform) error {
	if err := p.recognise(path); err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > maxProgramSize {
		return fmt.Errorf("it is over the limit of %d MB", maxProgramSize>>20)
	}
	return checkPortableOn(file, target)
}

// builtFor fails if a file is not a program for the platform.
func builtFor(path string, target platform) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := checkPortableOn(file, target); errors.Is(err, errNotBuilt) {
		return err
	}
	return nil
}

func checkPortableOn(file io.ReaderAt, target platform) error {
	if system, _ := target.split(); system == "darwin" {
		return checkPortableOnMacOS(file, target)
	}
	return checkPortableOnLinux(file, target)
}

var errNotBuilt = errors.New("it is not built")

func notBuiltFor(target platform) error { return fmt.Errorf("%w for %s", errNotBuilt, target) }

func dependsOn(what string) error {
	return fmt.Errorf("it needs %.200q, which another machine may not have", what)
}

func checkPortableOnMacOS(file io.ReaderAt, target platform) error {
	program, err := macho.NewFile(file)
	if err != nil || program.Cpu != map[platform]macho.Cpu{"darwin/amd64": macho.CpuAmd64, "darwin/arm64": macho.CpuArm64}[target] {
		return notBuiltFor(target)
	}
	libraries, err := program.ImportedLibraries()
	for _, library := range libraries {
		if !strings.HasPrefix(library, "/usr/lib/") && !strings.HasPrefix(library, "/System/") {
			return dependsOn(library)
		}
	}
	return err
}

// checkPortableOnLinux accepts a static program, and one that asks only for glibc
// at its usual place, as conda-forge's builds do.
func checkPortableOnLinux(file io.ReaderAt, target platform) error {
	program, err := elf.NewFile(withoutSections{file})
	if err != nil || program.Class != elf.ELFCLASS64 ||
		program.Machine != map[platform]elf.Machine{"linux/amd64": elf.EM_X86_64, "linux/arm64": elf.EM_AARCH64}[target] {
		return notBuiltFor(target)
	}
	glibc := []string{
		"/lib64/ld-linux-x86-64.so.2", "/lib/ld-linux-aarch64.so.1", "ld-linux-x86-64.so.2", "ld-linux-aarch64.so.1",
		"libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0", "libresolv.so.2",
	}
	for _, needed := range loadedWith(program) {
		if !slices.Contains(glibc, needed) {
			return dependsOn(needed)
		}
	}
	return nil
}

// loadedWith lists a program's loader and libraries.
func loadedWith(program *elf.File) []string {
	var addresses, offsets []uint64
	var table uint64
	for _, segment := range program.Progs {
		if segment.Type == elf.PT_INTERP {
			addresses = append(addresses, segment.Vaddr)
		}
		if segment.Type != elf.PT_DYNAMIC {
			continue
		}
		var entry elf.Dyn64
		for entries := segment.Open(); binary.Read(entries, program.ByteOrder, &entry) == nil && entry.Tag != int64(elf.DT_NULL); {
			switch elf.DynTag(entry.Tag) {
			case elf.DT_STRTAB:
				table = entry.Val
			case elf.DT_NEEDED:
				offsets = append(offsets, entry.Val)
			}
		}
	}
	for _, offset := range offsets {
		addresses = append(addresses, table+offset)
	}
	var names []string
	for _, address := range addresses {
		names = append(names, textAt(program, address))
	}
	return names
}

// textAt reads the C string at an address of the loaded program, or "".
func textAt(program *elf.File, address uint64) string {
	for _, segment := range program.Progs {
		if segment.Type == elf.PT_LOAD && address >= segment.Vaddr && address-segment.Vaddr < segment.Filesz {
			buf := make([]byte, 4096)
			n, _ := segment.ReadAt(buf, int64(address-segment.Vaddr))
			text, _, _ := bytes.Cut(buf[:n], []byte{0})
			return string(text)
		}
	}
	return ""
}

// withoutSections hides a 64-bit ELF file's table of sections. In conda-forge's
// builds it is corrupt, which stops debug/elf but not the loader.
type withoutSections struct{ io.ReaderAt }

func (w withoutSections) ReadAt(p []byte, offset int64) (int, error) {
	n, err := w.ReaderAt.ReadAt(p, offset)
	for i := range p[:n] {
		// These are e_shoff, then e_shnum and e_shstrndx.
		if at := offset + int64(i); at >= 40 && at < 48 || at >= 60 && at < 64 {
			p[i] = 0
		}
	}
	return n, err
}
