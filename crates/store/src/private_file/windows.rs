//! Owner-only by access list, given at creation: a list set afterwards doesn't shut out a handle
//! that was opened in between.
#![expect(unsafe_code, reason = "the standard library can't create a file with an access list")]

use std::ffi::c_void;
use std::fs::File;
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::FromRawHandle;
use std::path::Path;
use std::ptr::null_mut;

use windows_sys::Win32::Foundation::{GENERIC_WRITE, INVALID_HANDLE_VALUE, LocalFree};
use windows_sys::Win32::Security::Authorization::{
    ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1,
};
use windows_sys::Win32::Security::SECURITY_ATTRIBUTES;
use windows_sys::Win32::Storage::FileSystem::{
    CREATE_NEW, CreateDirectoryW, CreateFileW, FILE_ATTRIBUTE_NORMAL, FILE_SHARE_DELETE, FILE_SHARE_READ,
};
use windows_sys::core::w;

pub(super) fn create_file(path: &Path) -> io::Result<File> {
    let (name, access) = (wide(path)?, OwnerOnly::new()?);
    // SAFETY: `name` ends in NUL, and it and `access` outlive the call.
    let handle = unsafe {
        CreateFileW(
            name.as_ptr(),
            GENERIC_WRITE,
            // The file is renamed while it is still open.
            FILE_SHARE_READ | FILE_SHARE_DELETE,
            &access.attributes(),
            CREATE_NEW,
            FILE_ATTRIBUTE_NORMAL,
            null_mut(),
        )
    };
    if handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the handle is open, and nothing else owns it.
    Ok(unsafe { File::from_raw_handle(handle) })
}

pub(super) fn create_folder(path: &Path) -> io::Result<()> {
    let (name, access) = (wide(path)?, OwnerOnly::new()?);
    // SAFETY: `name` ends in NUL, and it and `access` outlive the call.
    match unsafe { CreateDirectoryW(name.as_ptr(), &access.attributes()) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// Windows has no documented way to sync a folder; NTFS journals the rename.
pub(super) fn sync_folder(_: &Path) -> io::Result<()> {
    Ok(())
}

/// A security descriptor that inherits nothing, and gives full access to the object's owner alone.
struct OwnerOnly(*mut c_void);

impl OwnerOnly {
    fn new() -> io::Result<Self> {
        let mut descriptor = null_mut();
        // SAFETY: the text ends in NUL, and `descriptor` is a valid place for the result.
        let converted = unsafe {
            ConvertStringSecurityDescriptorToSecurityDescriptorW(
                w!("D:P(A;OICI;FA;;;OW)"),
                SDDL_REVISION_1,
                &mut descriptor,
                null_mut(),
            )
        };
        if converted == 0 { Err(io::Error::last_os_error()) } else { Ok(Self(descriptor)) }
    }

    fn attributes(&self) -> SECURITY_ATTRIBUTES {
        SECURITY_ATTRIBUTES {
            nLength: size_of::<SECURITY_ATTRIBUTES>() as u32,
            lpSecurityDescriptor: self.0,
            bInheritHandle: 0,
        }
    }
}

impl Drop for OwnerOnly {
    fn drop(&mut self) {
        // SAFETY: the conversion allocated it with `LocalAlloc`, and it is freed once.
        unsafe { LocalFree(self.0) };
    }
}

fn wide(path: &Path) -> io::Result<Vec<u16>> {
    let mut units: Vec<u16> = path.as_os_str().encode_wide().collect();
    if units.contains(&0) {
        return Err(io::ErrorKind::InvalidFilename.into());
    }
    units.push(0);
    Ok(units)
}
