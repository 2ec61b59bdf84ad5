# Builds the image of a scale set's machines, signed in through `az login`:
#   packer init . && packer build -var resource_group=coppice -var image_name=coppice-worker-1 -var archive=ARCHIVE .

variable "archive" {
  type        = string
  description = "The file that `COPPICE_FLAVOR=gpu ./coppice package` made. The service must run the same build."
}

variable "resource_group" {
  type        = string
  description = "An existing group, in which the image is built and kept."
}

variable "image_name" {
  type = string
}

variable "vm_size" {
  type        = string
  default     = "Standard_NC4as_T4_v3"
  description = "A size with a GPU, since the build ends by training on it."
}

source "azure-arm" "worker" {
  use_azure_cli_auth = true

  # It brings NVIDIA's driver and InfiniBand's.
  os_type         = "Linux"
  image_publisher = "microsoft-dsvm"
  image_offer     = "ubuntu-hpc"
  image_sku       = "2404"

  vm_size                           = var.vm_size
  build_resource_group_name         = var.resource_group
  managed_image_resource_group_name = var.resource_group
  managed_image_name                = var.image_name
}

build {
  sources = ["source.azure-arm.worker"]

  provisioner "file" {
    source      = var.archive
    destination = "/tmp/coppice.tar"
  }

  provisioner "file" {
    source      = "${path.root}/coppice-worker.service"
    destination = "/tmp/coppice-worker.service"
  }

  provisioner "shell" {
    script          = "${path.root}/install.sh"
    execute_command = "sudo bash '{{ .Path }}'"
  }
}
