# Encrypts states and plans, with a key made from a passphrase.

variable "passphrase" {
  type      = string
  sensitive = true
}

terraform {
  encryption {
    key_provider "pbkdf2" "team" {
      passphrase = var.passphrase
    }
    method "aes_gcm" "team" {
      keys = key_provider.pbkdf2.team
    }

    state {
      method = method.aes_gcm.team
    }
    plan {
      method = method.aes_gcm.team
    }
  }
}
