package cloud

import (
	"context"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// A secret may instead be given as NAME_wo, which Terraform never stores, and
// is then sent again when NAME_wo_version changes.
const (
	writeOnly = "_wo"
	version   = "_wo_version"
)

// Metadata implements provider.Provider.
func (*Session) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "cloud"
}

// Schema implements provider.Provider. The provider has no settings.
func (*Session) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

// Configure implements provider.Provider.
func (*Session) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {}

// DataSources implements provider.Provider.
func (*Session) DataSources(context.Context) []func() datasource.DataSource { return nil }

// Resources implements provider.Provider.
func (s *Session) Resources(context.Context) []func() resource.Resource {
	var all []func() resource.Resource
	for _, k := range kinds() {
		all = append(all, func() resource.Resource { return managed{k, s} })
	}
	return all
}

// managed is a kind as a Terraform resource type.
type managed struct {
	kind
	session *Session
}

func (m managed) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = m.name
}

func (m managed) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	attributes := map[string]schema.Attribute{
		"id":   schema.StringAttribute{Computed: true, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()}},
		"name": schema.StringAttribute{Required: true, PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}},
	}
	for _, s := range m.settings {
		switch {
		case s.secret:
			attributes[s.name] = schema.StringAttribute{Optional: true, Sensitive: true}
			attributes[s.name+writeOnly] = schema.StringAttribute{Optional: true, Sensitive: true, WriteOnly: true}
			attributes[s.name+version] = schema.Int64Attribute{Optional: true}
		case s.number:
			attributes[s.name] = schema.Int64Attribute{Required: true}
		default:
			attributes[s.name] = schema.StringAttribute{Required: true}
		}
	}
	resp.Schema.Attributes = attributes
}

// attributes is a configuration or a state.
type attributes interface {
	GetAttribute(context.Context, path.Path, any) diag.Diagnostics
}

// text and number read an attribute that the schema is known to have.
func text(ctx context.Context, from attributes, name string) (value types.String) {
	from.GetAttribute(ctx, path.Root(name), &value)
	return value
}

func number(ctx context.Context, from attributes, name string) (value types.Int64) {
	from.GetAttribute(ctx, path.Root(name), &value)
	return value
}

// wanted returns the settings to send. The state is nil for a new object.
func (m managed) wanted(ctx context.Context, config tfsdk.Config, state attributes) map[string]string {
	values := map[string]string{}
	for _, s := range m.settings {
		if s.number {
			values[s.name] = number(ctx, config, s.name).String()
			continue
		}
		value := text(ctx, config, s.name)
		if s.secret && value.IsNull() && (state == nil || !number(ctx, state, s.name+version).Equal(number(ctx, config, s.name+version))) {
			value = text(ctx, config, s.name+writeOnly)
		}
		if !value.IsNull() {
			values[s.name] = value.ValueString()
		}
	}
	return values
}

func (m managed) object(ctx context.Context, from attributes, attribute string) string {
	return m.name + "." + text(ctx, from, attribute).ValueString()
}

// report tells the session of a change, and gives Terraform its error, if any. It returns
// whether the change was made.
func (m managed) report(verb, object string, err error, diags *diag.Diagnostics) bool {
	m.session.report(verb+" "+object, err)
	if err != nil {
		diags.AddError("Cannot "+verb+" "+object, err.Error()+".")
	}
	return err == nil
}

// Create makes the object at once, as a real cloud does when it accepts the request. A hold
// delays only the answer to Terraform.
func (m managed) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	object := m.object(ctx, req.Config, "name")
	if !m.report("create", object, m.session.cloud.create(object, m.wanted(ctx, req.Config, nil)), &resp.Diagnostics) {
		return
	}
	resp.State.Raw = req.Plan.Raw
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), text(ctx, req.Config, "name"))...)
	if err := m.session.wait(ctx, object); err != nil {
		resp.Diagnostics.AddError("Stopped waiting for "+object, "It was requested, and may not be ready: "+err.Error()+".")
	}
}

func (m managed) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	values := m.session.cloud.Objects()[m.object(ctx, req.State, "id")]
	if values == nil {
		resp.State.RemoveResource(ctx)
		return
	}
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("name"), text(ctx, req.State, "id"))...)
	for _, s := range m.settings {
		switch {
		case s.number:
			n, _ := strconv.ParseInt(values[s.name], 10, 64) // The cloud has checked it.
			resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root(s.name), n)...)
		case !s.secret:
			resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root(s.name), values[s.name])...)
		}
	}
}

func (m managed) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	object := m.object(ctx, req.State, "id")
	if m.report("update", object, m.session.cloud.update(object, m.wanted(ctx, req.Config, req.State)), &resp.Diagnostics) {
		resp.State.Raw = req.Plan.Raw
	}
}

func (m managed) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	object := m.object(ctx, req.State, "id")
	_ = m.session.cloud.delete(object) // One that is already gone is as good as deleted.
	m.report("delete", object, nil, &resp.Diagnostics)
}

func (managed) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}
