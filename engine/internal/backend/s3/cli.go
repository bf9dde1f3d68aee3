package s3

import "fmt"

// profileSettings are those of every profile. Version 1 of the CLI does not read AWS_REGION.
const profileSettings = "region = " + region + "\ncli_pager =\ns3 =\n  addressing_style = path\n  us_east_1_regional_endpoint = regional\n"

// cliFiles returns the files, by their place in the home folder, that make any
// version of the AWS CLI call host and nothing else. AWS_ENDPOINT_URL is not
// enough: the CLI ignores it before 2.13 and 1.29.
func cliFiles(host string) map[string]string {
	// Version 1 has the addresses of these services built in, and only --endpoint-url overrides them.
	aliases := "[toplevel]\n"
	for _, service := range []string{"docdb", "emr", "health", "neptune", "rds", "sqs"} {
		aliases += fmt.Sprintf("%s = %[1]s --endpoint-url http://%s\n", service, host)
	}
	return map[string]string{
		".aws/config":    "[default]\n" + profileSettings,
		".aws/cli/alias": aliases,
		// This replaces the CLI's own table, with one address for every service and region.
		".aws/models/endpoints.json": fmt.Sprintf(`{"version": 3, "partitions": [{
  "partition": "aws", "partitionName": "Lab", "dnsSuffix": "invalid", "regionRegex": ".*", "regions": {}, "services": {},
  "defaults": {"hostname": %q, "protocols": ["http"], "signatureVersions": ["v4"]}
}]}
`, host),
	}
}
