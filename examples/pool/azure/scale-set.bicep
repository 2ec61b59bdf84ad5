// An empty scale set for Coppice to grow and shrink:
//   az deployment group create --resource-group coppice --template-file scale-set.bicep
// Deploying it again sets the capacity back to zero, so do that only while the pool is idle.

param name string = 'coppice-gpus'
param location string = resourceGroup().location

@description('COPPICE_MACHINES_WORKERS must be the number of its GPUs.')
param vmSize string = 'Standard_NC4as_T4_v3'

@description('The resource id of the image that worker.pkr.hcl built.')
param imageId string

@description('The resource id of a subnet that reaches the service and the storage account.')
param subnetId string

@description('The addresses of that subnet and of the service. No others can reach a worker, whose ports for XGBoost have no authentication.')
param poolAddressPrefixes string[]

@description('The same as COPPICE_MACHINES_MASTER, such as spark://10.0.0.4:7077.')
param master string

@description('The same as COPPICE_CLUSTER_SECRET, in Base64 or hexadecimal characters.')
@minLength(16)
@secure()
param clusterSecret string

@description('The resource id of a user-assigned identity that may read and write the storage account.')
param workerIdentityId string

@description('The object id of the identity that the service runs as. It may manage this scale set, and nothing else.')
param servicePrincipalId string

param spot bool = true
param adminUsername string = 'azureuser'
param adminPublicKey string

var virtualMachineContributor = subscriptionResourceId(
  'Microsoft.Authorization/roleDefinitions',
  '9980e02c-c2be-4d73-94e8-173b1dc7cf3c'
)

resource workerIdentity 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' existing = {
  name: last(split(workerIdentityId, '/'))
  scope: resourceGroup(split(workerIdentityId, '/')[2], split(workerIdentityId, '/')[4])
}

var cloudConfig = {
  write_files: [
    {
      path: '/etc/coppice/worker.env'
      permissions: '0600'
      content: 'COPPICE_CLUSTER_MASTER=${master}\nCOPPICE_CLUSTER_SECRET=${clusterSecret}\nAZURE_CLIENT_ID=${workerIdentity.properties.clientId}\n'
    }
  ]
  runcmd: ['systemctl enable --now --no-block coppice-worker']
}

resource firewall 'Microsoft.Network/networkSecurityGroups@2023-11-01' = {
  name: name
  location: location
  properties: {
    securityRules: [
      {
        name: 'allow-the-pool'
        properties: {
          priority: 100
          direction: 'Inbound'
          access: 'Allow'
          protocol: '*'
          sourceAddressPrefixes: poolAddressPrefixes
          sourcePortRange: '*'
          destinationAddressPrefix: '*'
          destinationPortRange: '*'
        }
      }
      {
        name: 'deny-the-rest'
        properties: {
          priority: 4000
          direction: 'Inbound'
          access: 'Deny'
          protocol: '*'
          sourceAddressPrefix: '*'
          sourcePortRange: '*'
          destinationAddressPrefix: '*'
          destinationPortRange: '*'
        }
      }
    ]
  }
}

resource scaleSet 'Microsoft.Compute/virtualMachineScaleSets@2024-03-01' = {
  name: name
  location: location
  sku: {
    name: vmSize
    capacity: 0
  }
  identity: {
    type: 'UserAssigned'
    userAssignedIdentities: {
      '${workerIdentityId}': {}
    }
  }
  properties: {
    // Coppice refuses a set with other values of these two.
    orchestrationMode: 'Uniform'
    overprovision: false
    // InfiniBand reaches only the machines of one placement group.
    singlePlacementGroup: true
    upgradePolicy: {
      mode: 'Manual'
    }
    virtualMachineProfile: {
      priority: spot ? 'Spot' : 'Regular'
      evictionPolicy: spot ? 'Delete' : null
      billingProfile: spot ? { maxPrice: -1 } : null
      storageProfile: {
        imageReference: {
          id: imageId
        }
        osDisk: {
          createOption: 'FromImage'
          caching: 'ReadWrite'
          managedDisk: {
            storageAccountType: 'Premium_LRS'
          }
        }
      }
      osProfile: {
        computerNamePrefix: name
        adminUsername: adminUsername
        // JSON is YAML. Azure does not show custom data to those who can read the set.
        customData: base64('#cloud-config\n${string(cloudConfig)}')
        linuxConfiguration: {
          disablePasswordAuthentication: true
          ssh: {
            publicKeys: [
              {
                path: '/home/${adminUsername}/.ssh/authorized_keys'
                keyData: adminPublicKey
              }
            ]
          }
        }
      }
      networkProfile: {
        networkInterfaceConfigurations: [
          {
            name: name
            properties: {
              primary: true
              enableAcceleratedNetworking: true
              networkSecurityGroup: {
                id: firewall.id
              }
              ipConfigurations: [
                {
                  name: 'private'
                  properties: {
                    subnet: {
                      id: subnetId
                    }
                  }
                }
              ]
            }
          }
        ]
      }
    }
  }
}

resource serviceManagesTheSet 'Microsoft.Authorization/roleAssignments@2022-04-01' = {
  name: guid(scaleSet.id, servicePrincipalId, virtualMachineContributor)
  scope: scaleSet
  properties: {
    roleDefinitionId: virtualMachineContributor
    principalId: servicePrincipalId
    principalType: 'ServicePrincipal'
  }
}

@description('The value of COPPICE_CLUSTER_MASTER.')
output clusterMaster string = 'azure://${subscription().subscriptionId}/${resourceGroup().name}/${scaleSet.name}'
